"""The page where a source is brushed into the result."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sparsegui.fusion.touch import Content, Strokes
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.widgets.brush_tools import BrushTools, History
from sparsegui.gui.widgets.controls import label
from sparsegui.gui.widgets.drawing_view import DrawingView, Points
from sparsegui.gui.widgets.image_view import MARK, ViewLink
from sparsegui.gui.widgets.layout import column, row, splitter
from sparsegui.gui.widgets.source_chooser import SourceChooser
from sparsegui.progress import Progress

if TYPE_CHECKING:
    from sparsegui.gui.tabs.fusion.tasks import Fused

SEE_THROUGH = 70  # the alpha of a stroke while it is drawn
HINT = "Choose the source that is right somewhere, then paint there on either picture."


class RetouchPage(QWidget):
    """Strokes belong to their sources' content, and wait while those are not listed."""

    retouched = Signal(object)  # the `Fused` with all its strokes

    def __init__(self, link: ViewLink) -> None:
        super().__init__()
        self.strokes: Strokes = ()
        self._sources: dict[Content, int] = {}  # of the last result
        self._past: list[Strokes] = []
        self._future: list[Strokes] = []
        self._plain: Fused | None = None
        self._latest: Fused | None = None
        self.runner, self.chooser = JobRunner(self), SourceChooser("Source to paint from")
        self.tools = BrushTools("Paint from the source", "Bring the fused pixels back", 41)
        self.source_view, self.view = DrawingView(link, "Source"), DrawingView(link, "Retouched")
        self.history = History(self.undo, self.redo, self._clear)
        title = label("Result")
        title.setFixedHeight(self.chooser.sizeHint().height())
        sides = column(self.chooser, (self.source_view, 1)), column(title, (self.view, 1))
        pictures = splitter((sides[0], 1), (sides[1], 1))
        column(row(self.tools, self.history, None), (pictures, 1), label(HINT, wrap=True), on=self)
        self.chooser.loaded.connect(self._show_source)
        self.tools.changed.connect(self._enable)
        self.runner.busy_changed.connect(self._enable)
        for view in (self.source_view, self.view):
            view.drawn.connect(self.paint)

    def show_result(self, fused: "Fused | None") -> None:
        """A result without strokes. Any that belong to its sources are put on it."""
        before, self._plain, self._latest = self._plain, fused, fused
        if not (fused and before and fused.files is before.files):
            self.chooser.set_frames(fused.files.images.frames if fused else [], 0)
        if fused:
            sources = {each: at for at, each in enumerate(fused.files.contents)}
            if sources.keys() != self._sources.keys():  # or Undo would change what is not on show
                self._past, self._future = [], []
            self._sources = sources
        self.view.item.show_picture(fused.picture if fused else None)
        self._show_source()
        self._set(self.strokes)

    def paint(self, points: Points) -> None:
        if fused := self._plain:
            from sparsegui.fusion.retouch import touch_on  # which the fusion has imported

            # Erasing goes with each source that was painted from, and lasts as long as it does.
            erasing, centres = self.tools.eraser.isChecked(), np.subtract(points, 0.5)
            painted = {self._sources[key] for key, _ in self.strokes if key in self._sources}
            width, contents = self.tools.width_box.value(), fused.files.contents
            new = [
                (contents[source], touch_on(fused.result, source, centres, width, erasing))
                for source in (sorted(painted) if erasing else [self.chooser.shown])
            ]
            self._record((*self.strokes, *new))

    def undo(self) -> None:
        self._step(self._past, self._future)

    def redo(self) -> None:
        self._step(self._future, self._past)

    def _step(self, source: list[Strokes], target: list[Strokes]) -> None:
        if source:
            target.append(self.strokes)
            self._set(source.pop())

    def _clear(self) -> None:
        self._record(tuple(each for each in self.strokes if each[0] not in self._sources))

    def _record(self, strokes: Strokes) -> None:
        self._past.append(self.strokes)
        self._future.clear()
        self._set(strokes)

    def _set(self, strokes: Strokes) -> None:
        self.strokes, plain, latest, numbers = strokes, self._plain, self._latest, self._sources
        touches = tuple((numbers[key], touch) for key, touch in strokes if key in numbers)
        self.runner.cancel()
        self._enable()
        if plain is None or latest is None or touches == latest.touches:
            self._wipe()
            return

        def job(progress: Progress) -> "Fused":
            from sparsegui.gui.tabs.fusion import tasks

            return tasks.retouched(plain, latest, touches, progress)

        self.runner.run(job, self._show_retouched)

    def _show_retouched(self, fused: "Fused") -> None:
        self._latest = fused
        self.view.item.show_picture(fused.picture)
        self._wipe()
        self.retouched.emit(fused)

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
        painted = any(key in self._sources for key, _ in self.strokes)
        self.history.offer(bool(self._past), bool(self._future), painted)
        pen = self.tools.pen_in(MARK) if self.chooser.picture else None
        for view in (self.source_view, self.view):
            view.set_pen(pen and replace(pen, alpha=SEE_THROUGH))
