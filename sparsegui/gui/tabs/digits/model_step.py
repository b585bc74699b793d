"""Training a model on the user's labelled digits, and testing one on them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.digits.settings import REJECTION_STEP
from sparsegui.gui import dialogs
from sparsegui.gui.shelf import ShelfEntry
from sparsegui.gui.tabs.digits.chosen_model import BUNDLED, ChosenModel, PageForm
from sparsegui.gui.tabs.digits.evidence import digits_as_dictionary, picture_tile
from sparsegui.gui.tabs.steps import Step, SteppedTab
from sparsegui.gui.widgets.charts import LineChart, Series
from sparsegui.gui.widgets.confusion_view import ConfusionView
from sparsegui.gui.widgets.controls import button, folder_button, hint, label, main_button
from sparsegui.gui.widgets.layout import column, scrolling, small_buttons, splitter
from sparsegui.gui.widgets.status import first_of
from sparsegui.gui.widgets.tile_rows import TileRow, TileRows
from sparsegui.gui.widgets.welcome import Welcome
from sparsegui.imaging.colours import DISTINCT
from sparsegui.progress import Progress
from sparsegui.sparse.dictionary import Dictionary

NO_EXAMPLES = (
    "A folder with sub-folders 0 to 9, or IDX files as MNIST has them. Test the model on these "
    "digits, or teach it your own handwriting."
)
IDX_ENDINGS = ("ubyte", "ubyte.gz", ".idx", ".idx1", ".idx3")
ROW, MOST_SHOWN = 20, 100


class ModelStep(Step):
    title = "Model"

    def __init__(self, tab: SteppedTab, model: ChosenModel, form: PageForm) -> None:
        super().__init__(tab)
        self.model, self._settings = model, form.value
        self.examples: engine.Examples | None = None
        self.example_paths: list[Path] = []
        self.evaluation: engine.Evaluation | None = None
        self.opener, self.trainer, self.describer = (self.watched_runner() for _ in range(3))
        self._build()

    def refresh(self) -> None:
        model = self.model.load
        if self.is_outdated((model, self._settings().method, id(self.examples))):
            self.runner.cancel()
            self._show(None)
        for each in (self.train_button, self.add_button, self.evaluate_button):
            each.setEnabled(self.examples is not None)
        if self.active:
            self.describer.run(lambda _: f"{model().about} {model().summary()}", self.about.setText)

    def save(self) -> None:
        self.model.save()

    def open_examples(self, paths: Sequence[Path]) -> None:
        def done(examples: engine.Examples) -> None:
            self.examples, self.example_paths = examples, list(paths)
            self.source.setText(f"Examples: {len(examples.labels):,} from {examples.source}")
            self.tab.refresh()
            self.tab.status.show_note(first_of(examples.notes, "notes are not shown", shown=2))

        if paths:
            self.opener.run(lambda progress: engine.read_examples(paths, progress), done)

    def reopen(self, paths: list[Path]) -> None:
        self.example_paths = paths
        self.open_examples(paths)

    def train(self) -> None:
        if (examples := self.examples) and self.model.may_replace():
            use = partial(self.model.use, examples.source, unsaved=True)
            self.trainer.run(lambda _: examples.model(), use)

    def add(self) -> None:
        if examples := self.examples:
            base = self.model.load
            self.trainer.run(lambda _: examples.model(base()), self.model.enlarge)

    def evaluate(self) -> None:
        if examples := self.examples:
            model, method = self.model.load, self._settings().method

            def job(progress: Progress) -> engine.Evaluation:
                return engine.evaluate_digits(examples, model(), method, progress)

            self.runner.run(job, self._show)

    def inspect_dictionary(self) -> None:
        def show(atoms: Dictionary) -> None:
            self.tab.inspection_asked.emit(ShelfEntry.of(f"Digits: {self.model.name}", atoms), None)

        model = self.model.load
        self.describer.run(lambda _: digits_as_dictionary(model()), show)

    def _build(self) -> None:
        self.about, self.source, self.verdict = hint(), label(wrap=True), label(wrap=True)
        self.matrix, self.cell = ConfusionView(), TileRows("Digits of the chosen cell", 34)
        self.curve = LineChart(
            "Errors that remain, %", "Doubtful digits checked by hand, %", 0, REJECTION_STEP
        )
        self.bundled_button = button("Bundled", "Go back to the bundled model.", self._use_bundled)
        self.inspect_button = button(
            "Inspect dictionary", "Open the model's examples as atoms.", self.inspect_dictionary
        )
        folder = folder_button("Folder…", "A folder with sub-folders 0 to 9.", self.open_examples)
        idx = button(
            "IDX files…",
            "Pictures and labels in MNIST's format.",
            lambda: self.open_examples(dialogs.ask_files(self, "IDX files", IDX_ENDINGS)),
        )
        self.train_button = button(
            "Train anew", "Make a model of these examples alone.", self.train
        )
        self.add_button = button(
            "Add to model", "Keep the model's examples, and add these.", self.add
        )
        self.source.setText("Examples: none")
        self.matrix.hint = "Press Evaluate to test the model on the examples."
        opener = button("Open folder…", "A folder with sub-folders 0 to 9.", folder.click)
        self.welcome = Welcome("Drop labelled digits here", NO_EXAMPLES, opener)
        self.choices = column(
            self.about,
            small_buttons(self.open_button("model"), self.bundled_button),
            self.inspect_button,
            self.source,
            small_buttons(folder, idx),
            small_buttons(self.train_button, self.add_button),
            None,
        )
        self.evaluate_button = main_button(
            "Evaluate", "Test the model on the examples.", self.evaluate
        )
        save = button("Save model…", "Save the model (Ctrl+S).", self.save)
        self.buttons = column(self.evaluate_button, save)
        scores = splitter((self.matrix, 1), (self.curve, 1))
        cell = scrolling(self.cell, "Digits in the chosen cell")
        column(self.verdict, (scores, 3), (cell, 2), on=self)
        self.matrix.chosen.connect(self._show_cell)

    def _use_bundled(self) -> None:
        if self.model.may_replace():
            self.model.use(BUNDLED, None)

    def _show(self, found: engine.Evaluation | None) -> None:
        self.evaluation = found
        self.matrix.show_confusion(found.confusion if found else None)
        curves = [Series("Wrong, %", found.rejection_curve(), DISTINCT[1])] if found else []
        self.curve.show_series(curves)
        self.curve.plotItem.setLimits(yMin=0)
        self.cell.show_rows([])
        self.verdict.setText(f"{found} Click a cell to see its digits." if found else " ")

    def _show_cell(self, truth: int, answer: int) -> None:
        if self.evaluation:
            glyphs = self.evaluation.cell(truth, answer)
            tiles = [*map(picture_tile, glyphs[:MOST_SHOWN])]
            title = f"{truth}, taken for {answer}: {len(glyphs)}"
            starts = range(0, max(1, len(tiles)), ROW)
            rows = [TileRow("" if at else title, tiles[at : at + ROW]) for at in starts]
            self.cell.show_rows(rows)
