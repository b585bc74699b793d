"""The sources and the result, side by side or either side of a line."""

from functools import partial
from typing import cast

import numpy as np
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QBoxLayout, QWidget

from sparsegui import engine
from sparsegui.arrays import Array
from sparsegui.files.images.reader import ImageRef
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.picture import Picture
from sparsegui.gui.tabs.fusion import tasks
from sparsegui.gui.tabs.fusion.tasks import Fused, ResultOverlay
from sparsegui.gui.tabs.fusion.thermal_views import ResultView, temperature_at
from sparsegui.gui.widgets.controls import Legend, drop_down, hint
from sparsegui.gui.widgets.image_view import ImageView, SplitView, ViewLink
from sparsegui.gui.widgets.layout import column, row
from sparsegui.gui.widgets.source_chooser import SourceChooser

MARKS = "marks"
OVERLAYS = {
    "": "No overlay",
    MARKS: "To retouch",
    "sources": "Source used",
    "classes": "Smooth, edge or texture",
}


class FusionPictures(QWidget):
    """The page of the result. It also fills `split_page`, and the `sources` beside both."""

    failed = Signal(str)

    def __init__(self, link: ViewLink) -> None:
        super().__init__()
        self._link = link
        self._fused: Fused | None = None
        self._marks_declined = False  # for these frames
        self.choosers = [SourceChooser(f"{place} source") for place in ("First", "Second", "Left")]
        self.source_views = [ImageView(link, f"{place} source") for place in ("First", "Second")]
        self.result_view, self.split_view = (
            ResultView(link, "Result"),
            SplitView(link, "Split view"),
        )
        self.legend = Legend()
        self.overlay_choice = drop_down(
            "Overlay",
            "Mark where the frames disagree, or colour by the source used or the kind of detail.",
            OVERLAYS,
        )
        self.overlay_choice.currentIndexChanged.connect(self._overlay_chosen)
        self.overlay_runner = JobRunner(self)
        for chooser in self.choosers:
            chooser.loaded.connect(self._show_sources)
            chooser.runner.failed.connect(self.failed)
        panes = zip(self.choosers, self.source_views, strict=False)
        self.sources = row(*((column(chooser, (view, 1)), 1) for chooser, view in panes))
        self.result_view.hint = "Press Fuse, and the result appears here."
        column((self.result_view, 1), row(self.overlay_choice, (self.legend, 1)), on=self)
        below = row((self.choosers[2], 1), (hint("Drag the line. The result is on its right."), 2))
        self.split_page = column((self.split_view, 1), below)

    def show_source(self, number: int) -> None:
        if number not in [each.currentIndex() for each in self.choosers[:2]]:
            self.choosers[1].setCurrentIndex(number)

    def lay_sources(self, side_by_side: bool) -> None:
        ways = QBoxLayout.Direction
        layout = cast(QBoxLayout, self.sources.layout())
        layout.setDirection(ways.LeftToRight if side_by_side else ways.TopToBottom)

    def show_frames(self, frames: list[ImageRef]) -> None:
        self._marks_declined = False
        self.show_result(None)
        for chooser, index in zip(self.choosers, (0, max(1, len(frames) - 1), 0), strict=True):
            chooser.set_frames(frames, index)

    def show_result(self, fused: Fused | None) -> None:
        before, self._fused = self._fused, fused
        self.result_view.show_result(fused)
        self.split_view.item.show_picture(fused.picture if fused else None)
        thermogram = fused.thermogram if fused else None
        self._link.readout = partial(temperature_at, thermogram) if thermogram else None
        self.overlay_choice.setEnabled(fused is not None and not fused.result.sharpening)
        self._show_sources()
        self._offer_marks(bool(fused and fused.marks))
        self._find_overlay()
        if fused and before is None:
            self.split_view.line.setValue(fused.result.image.shape[1] / 2)
        elif fused and before and fused.files is not before.files:  # changed on disk
            for chooser in self.choosers:
                chooser.reload()

    def first_two(self) -> list[Picture]:
        """Those of the first two sources that are loaded beside the result, in order."""
        loaded = {each.shown: each.picture for each in self.choosers[:2] if each.picture}
        return [loaded[at] for at in (0, 1) if at in loaded]

    def _show_sources(self) -> None:
        scene = self._fused.picture if self._fused else self.choosers[0].picture
        if scene:
            self._link.set_scene(scene.values.shape)
        items = [*(view.item for view in self.source_views), self.split_view.left]
        for chooser, item in zip(self.choosers, items, strict=True):
            to_source: Array | None = None
            if chooser.picture and self._fused:
                to_source = self._fused.result.scene.placement.transforms[chooser.shown]
            elif chooser.picture and scene:
                to_source = engine.fitted(scene.values.shape, chooser.picture.values.shape)
            to_view = None if to_source is None else np.linalg.inv(to_source)
            item.show_picture(chooser.picture, to_view)

    def _offer_marks(self, any_marks: bool) -> None:
        """They come on by themselves, unless the user has chosen otherwise."""
        choice, place = self.overlay_choice, list(OVERLAYS).index(MARKS)
        cast(QStandardItemModel, choice.model()).item(place).setEnabled(any_marks)
        if choice.currentData() in ("", MARKS):
            with QSignalBlocker(choice):
                choice.setCurrentIndex(place if any_marks and not self._marks_declined else 0)

    def _overlay_chosen(self) -> None:
        if self._fused and self._fused.marks:
            self._marks_declined = self.overlay_choice.currentData() != MARKS
        self._find_overlay()

    def _find_overlay(self) -> None:
        self.overlay_runner.cancel()
        self._show_overlay(None)
        fused, kind = self._fused, self.overlay_choice.currentData()
        if fused is None or not kind or fused.result.sharpening:
            return
        if kind == MARKS:
            self._show_overlay(fused.marks)
        else:
            self.overlay_runner.run(partial(tasks.overlay, fused.result, kind), self._show_overlay)

    def _show_overlay(self, overlay: ResultOverlay | None) -> None:
        shown = (overlay.picture, overlay.to_view) if overlay else (None, None)
        self.result_view.overlay.show_picture(*shown)
        self.legend.show_entries(overlay.legend if overlay else [])
