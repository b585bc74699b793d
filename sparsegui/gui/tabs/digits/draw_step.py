"""Writing a digit, and seeing how it is read."""

from PySide6.QtGui import QKeySequence

from sparsegui.gui.tabs.digits.chosen_model import ChosenModel, PageForm
from sparsegui.gui.tabs.digits.evidence import Evidence, ExplainedDigit, read_drawing
from sparsegui.gui.tabs.digits.pad import Pad
from sparsegui.gui.tabs.steps import Step, SteppedTab
from sparsegui.gui.widgets.controls import button, headline, label, main_button, slider
from sparsegui.gui.widgets.layout import column, scrolling, splitter


class DrawStep(Step):
    title = "Draw"

    def __init__(self, tab: SteppedTab, model: ChosenModel, form: PageForm) -> None:
        super().__init__(tab)
        self._model, self._settings = model, form.value
        self.pad, self.evidence, self.answer = Pad(), Evidence(96), headline(2.2)
        self.noise = slider("Noise", "Add grain to the drawing before it is read.", most=80)
        self.shade = slider("Uneven light", "Let the light fall off toward one corner.", most=90)
        self.choices = column(label("Noise"), self.noise, label("Uneven light"), self.shade, None)
        self.clear_button = main_button(
            "Clear", "Empty the pad; so does a right click.", self.pad.clear, "eraser"
        )
        undo = button("Undo stroke", "Take back the last stroke (Ctrl+Z).", self.pad.undo, "undo-2")
        undo.setShortcut(QKeySequence.StandardKey.Undo)
        self.buttons = column(self.clear_button, undo)
        pad = column(self.answer, (self.pad, 1))
        column(splitter((pad, 2), (scrolling(self.evidence), 3)), on=self)
        for changed in (self.pad.changed, self.noise.valueChanged, self.shade.valueChanged):
            changed.connect(lambda: self.refresh())

    def refresh(self) -> None:
        strokes = list(map(tuple, self.pad.strokes))
        model = self._model.load
        method = self._settings().method
        spoil = self.noise.value(), self.shade.value() / 100

        self.runner.cancel()
        if not (self.active and strokes):
            self._show(None)
        if self.active:  # with no strokes, this has the model ready by the first
            self.runner.run(lambda _: read_drawing(strokes, *spoil, model(), method), self._show)

    def save(self) -> None:
        self._model.save()

    def _show(self, explained: ExplainedDigit | None) -> None:
        found = explained.explanation if explained else None
        self.evidence.show_explanation(found, explained.source if explained else None)
        self.answer.setText(str(found) if found else "No digit" if self.pad.strokes else " ")
