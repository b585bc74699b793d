"""The sources and the result, side by side or either side of a line."""

from functools import partial
from typing import cast

import numpy as np
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QSplitter

from sparsegui import engine
from sparsegui.arrays import Array
from sparsegui.files.images.reader import ImageRef
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.picture import Picture
from sparsegui.gui.tabs.fusion import tasks
from sparsegui.gui.tabs.fusion.tasks import Fused, ResultOverlay
from sparsegui.gui.tabs.fusion.thermal_views import ResultView, temperature_at
from sparsegui.gui.widgets.controls import Legend, drop_down, label
from sparsegui.gui.widgets.image_view import ImageView, SplitView, ViewLink
from sparsegui.gui.widgets.layout import column, row
from sparsegui.gui.widgets.source_chooser import SourceChooser

MARKS = "marks"
OVERLAYS = {
    "": "No overlay",
    MARKS: "To retouch",
    "sources": "Source used",
    "classes": "Block classes",
}


class FusionPictures(QSplitter):
    """The side-by-side page. It also owns and fills `split_page`."""

    failed = Signal(str)

    def __init__(self, link: ViewLink) -> None:
        super().__init__()
        self._link = link
        self._fused: Fused | None = None
        self._marks_declined = False  # for these frames
        self.choosers = [SourceChooser(f"{place} source") for place in ("Upper", "Lower", "Left")]
        self.source_views = [ImageView(link, f"{place} source") for place in ("Upper", "Lower")]
        self.result_view, self.split_view = (
            ResultView(link, "Result"),
            SplitView(link, "Split view"),
        )
        self.legend = Legend()
        self.overlay_choice = drop_down(
            "Overlay",
            "Mark where the frames disagree, or colour by source or patch class.",
            OVERLAYS,
        )
        self.overlay_choice.currentIndexChanged.connect(self._overlay_chosen)
        self.overlay_runner = JobRunner(self)
        for chooser in self.choosers:
            chooser.loaded.connect(self._show_sources)
            chooser.runner.failed.connect(self.failed)
        (upper, lower, left), views = self.choosers, self.source_views
        self.addWidget(column(upper, (views[0], 1), lower, (views[1], 1)))
        header = row(label("Result"), self.overlay_choice, (self.legend, 1))
        self.addWidget(column(header, (self.result_view, 1)))
        self.setChildrenCollapsible(False)
        self.setSizes([1000, 2000])
        above = row((left, 1), None, label("Drag the line. The result is on its right."))
        self.split_page = column(above, (self.split_view, 1))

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
