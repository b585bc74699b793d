"""The page where a source is brushed into the result."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sparsegui import engine
from sparsegui.analysis.fusion.handwork import Retouch, Strokes
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.tabs.fusion import tasks
from sparsegui.gui.tabs.fusion.tasks import Fused
from sparsegui.gui.widgets.brush_tools import BrushTools, HistoryButtons, UndoStack
from sparsegui.gui.widgets.controls import check_box, hint, label
from sparsegui.gui.widgets.drawing_view import DrawingView, Points
from sparsegui.gui.widgets.image_view import MARK, ViewLink
from sparsegui.gui.widgets.layout import column, row, splitter
from sparsegui.gui.widgets.source_chooser import SourceChooser
from sparsegui.gui.widgets.status import HeldBack
from sparsegui.imaging.identity import PictureId

SEE_THROUGH = 70  # the alpha of a stroke while it is drawn
HINT = "Choose the source that is right somewhere, then paint there on either picture."


class RetouchPage(QWidget):
    """Strokes belong to their sources' pixels, and wait while those are not listed."""

    retouched = Signal(object)  # the `Fused` with all its strokes

    def __init__(self, link: ViewLink) -> None:
        super().__init__()
        self.strokes: Strokes = ()
        self._sources: list[PictureId] = []  # of the last result
        self._undo = UndoStack[Strokes]()
        self.held_back = HeldBack("retouching strokes", self._use_held_back)
        self._plain: Fused | None = None
        self._latest: Fused | None = None
        self.runner, self.chooser = JobRunner(self), SourceChooser("Source to paint from")
        self.tools = BrushTools("Paint from the source", "Bring the fused pixels back", 41)
        self.source_view, self.view = DrawingView(link, "Source"), DrawingView(link, "Retouched")
        self.history = HistoryButtons(self.step, self._clear)
        self.marks_box = check_box(
            "Mark where the frames disagree",
            "As where something moved. A mark goes when you paint over it, and is never saved.",
            True,
            lambda _: self._show_latest(),
        )
        title = row(label("Result"), None, self.marks_box)
        title.setFixedHeight(self.chooser.sizeHint().height())
        sides = column(self.chooser, (self.source_view, 1)), column(title, (self.view, 1))
        pictures = splitter((sides[0], 1), (sides[1], 1))
        column(row(self.tools, self.history, None), (pictures, 1), hint(HINT), on=self)
        self.chooser.loaded.connect(self._show_source)
        self.tools.changed.connect(self._enable)
        self.runner.busy_changed.connect(self._enable)
        for view in (self.source_view, self.view):
            view.drawn.connect(self.paint)

    def show_result(self, fused: Fused | None, source: int) -> None:
        """A result without strokes. Any that belong to its sources are put on it."""
        before, self._plain, self._latest = self._plain, fused, fused
        if not (fused and before and fused.files is before.files):
            self.chooser.set_frames(fused.files.images.frames if fused else [], source)
        if fused:
            sources = fused.files.images.pictures
            if {each.pixels for each in sources} != {each.pixels for each in self._sources}:
                self._undo = UndoStack()  # or Undo would change what is not on show
            self._sources = sources
        self._show_latest()
        self._show_source()
        self._set(self.strokes)

    def paint(self, points: Points) -> None:
        if fused := self._plain:
            # Erasing goes with each source that was painted from, and lasts as long as it does.
            erasing, centres = self.tools.eraser.isChecked(), np.subtract(points, 0.5)
            painted = {source for source, _ in self._touches()}
            width = self.tools.width_box.value()
            touch = partial(engine.touch_on, fused.result)
            sources = sorted(painted) if erasing else [self.chooser.shown]
            new = [(self._sources[at], touch(at, centres, width, erasing)) for at in sources]
            self._record((*self.strokes, *new))

    def step(self, forward: bool) -> None:
        self._set(self._undo.step(self.strokes, forward))

    def _source_of(self, picture: PictureId) -> int | None:
        return next((at for at, each in enumerate(self._sources) if each.matches(picture)), None)

    def _replacements(self) -> dict[PictureId, PictureId]:
        """For each retouched picture that is not here, the one that has its name, if any has."""
        by_name, pictures = {each.name: each for each in self._sources}, dict(self.strokes)
        absent = (at for at in pictures if self._source_of(at) is None)
        return {at: by_name[at.name] for at in absent if at.name in by_name}

    def _use_held_back(self) -> None:
        now = self._replacements()
        self._record(tuple((now.get(picture, picture), touch) for picture, touch in self.strokes))

    def _touches(self) -> tuple[tuple[int, Retouch], ...]:
        numbered = ((self._source_of(picture), touch) for picture, touch in self.strokes)
        return tuple((source, touch) for source, touch in numbered if source is not None)

    def _clear(self) -> None:
        self._record(tuple(each for each in self.strokes if self._source_of(each[0]) is None))

    def _record(self, strokes: Strokes) -> None:
        self._undo.record(self.strokes)
        self._set(strokes)

    def _set(self, strokes: Strokes) -> None:
        self.strokes, plain, latest = strokes, self._plain, self._latest
        touches = self._touches()
        self.held_back.show_for(next((at.name for at in self._replacements() if plain), None))
        self.runner.cancel()
        self._enable()
        if plain is None or latest is None or touches == latest.touches:
            self._wipe()
            return

        self.runner.run(partial(tasks.retouched, plain, latest, touches), self._show_retouched)

    def _show_retouched(self, fused: Fused) -> None:
        self._latest = fused
        self._show_latest()
        self._wipe()
        self.retouched.emit(fused)

    def _show_latest(self) -> None:
        fused = self._latest
        self.view.item.show_picture(fused.picture if fused else None)
        self.marks_box.setVisible(bool(self._plain and self._plain.marks))
        marks = fused.marks if fused and self.marks_box.isChecked() else None
        for view in (self.source_view, self.view):
            view.overlay.show_picture(*((marks.picture, marks.to_view) if marks else (None, None)))

    def _show_source(self) -> None:
        picture, to_view = self.chooser.picture, None
        if picture and self._plain:
            transforms = self._plain.result.scene.placement.transforms
            to_view = np.linalg.inv(transforms[self.chooser.shown])
        self.source_view.item.show_picture(picture, to_view)
        self._enable()

    def _wipe(self) -> None:
        for view in (self.source_view, self.view):
            view.wipe()

    def _enable(self) -> None:
        self.history.offer(self._undo, bool(self._touches()))
        pen = self.tools.pen_in(MARK) if self.chooser.picture else None
        for view in (self.source_view, self.view):
            view.set_pen(pen and replace(pen, alpha=SEE_THROUGH))
