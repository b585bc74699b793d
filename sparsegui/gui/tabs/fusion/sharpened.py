"""What the Fusion tab adds for pan-sharpened bands: every pixel of a preview, and the evidence."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, QPointF, QTimer
from PySide6.QtWidgets import QHeaderView, QWidget

from sparsegui import engine
from sparsegui.arrays import Array
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.picture import Picture, picture_of
from sparsegui.gui.tabs.fusion.tasks import Fused
from sparsegui.gui.widgets.controls import label
from sparsegui.gui.widgets.image_view import ImageView, ViewLink, describe_pixel
from sparsegui.gui.widgets.layout import column
from sparsegui.gui.widgets.picture_item import PictureItem
from sparsegui.gui.widgets.table_view import TableView
from sparsegui.progress import Progress
from sparsegui.tables import Table

CLOSE_UP_VALUES = 16_000_000
REST = 120  # ms for which the view must stay still
INVITATION = "Click any picture to see how each band got its value there."
HEADER = [
    "Band",
    "Enlarged",
    "Gain",
    "Result",
    "Recorded in the cell",
    "Result reduced to the cell",
]


class CloseUp(QObject):
    """Lays the saved pixels over a preview, once few enough of them are in sight."""

    def __init__(self, view: ImageView) -> None:
        super().__init__(view)
        self._view, self.item, self.runner = view, PictureItem(), JobRunner(self)
        self._fused: Fused | None = None
        self._origin = 0, 0
        self._rest = QTimer(self, singleShot=True, interval=REST)
        self._rest.timeout.connect(self._fetch)
        view.add(self.item, 0.25)
        view.box.sigRangeChanged.connect(self._wait)
        view.display_changed.connect(self._follow_look)
        view.pointed.connect(self._describe)

    def show_result(self, fused: Fused | None) -> None:
        reduced = fused and fused.result.shape != fused.result.image.shape[:2]
        self._fused = fused if reduced else None
        self.runner.cancel()
        self.item.show_picture(None)
        self._wait()

    def _wait(self) -> None:
        if self._fused:
            self._rest.start()

    def _fetch(self) -> None:
        if not ((fused := self._fused) and (sharpening := fused.result.sharpening)):
            return
        seen, (height, width, count) = self._view.box.viewRect(), sharpening.shape
        left, top = _saved_pixel(fused, seen.topLeft())
        right, bottom = _saved_pixel(fused, seen.bottomRight())
        left, top = max(left, 0), max(top, 0)
        right, bottom = min(right + 1, width), min(bottom + 1, height)
        if top >= bottom or not 0 < (right - left) * (bottom - top) * count <= CLOSE_UP_VALUES:
            return

        def job(_: Progress) -> tuple[Picture, Array]:
            values = sharpening.window((slice(top, bottom), slice(left, right)))
            image, to_preview = fused.files.pan.close_up(fused.result, values, left, top)
            return picture_of(image), to_preview

        self.runner.run(job, partial(self._show, (left, top)))

    def _show(self, origin: tuple[int, int], found: tuple[Picture, Array]) -> None:
        self._origin = origin
        self.item.show_picture(*found)
        self._follow_look()

    def _follow_look(self) -> None:
        self.item.look = self._view.item.look
        self.item.update()

    def _describe(self, x: float, y: float) -> None:
        """In the saved result's pixels, where the view would tell the preview's."""
        point, view = QPointF(x, y), self._view
        own = view.subject and view.describe(point) == describe_pixel(view.item, point)
        if not (self._fused and own and (shown := view.item.pixel_at(point))):
            return
        if pixel := self.item.pixel_at(point):
            item, place = self.item, (pixel[0] + self._origin[0], pixel[1] + self._origin[1])
        else:
            item, place = view.item, _saved_pixel(self._fused, QPointF(*shown) + QPointF(0.5, 0.5))
        values = describe_pixel(item, point).partition(":")[2]
        view.hovered.emit(f"x {place[0]}, y {place[1]}:{values}")


class SpotPanel(QWidget):
    """Shown only with a pan-sharpened result. Every view of the `link` outlines the bands' cell."""

    def __init__(self, link: ViewLink, result_views: Sequence[ImageView]) -> None:
        super().__init__()
        self.close_ups = [CloseUp(view) for view in result_views]
        self._link, self.runner = link, JobRunner(self)
        for close_up in self.close_ups:
            close_up.runner.failed.connect(self.runner.failed)
        self.summary, self.table = label(wrap=True), TableView("Bands at the pixel")
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.setFixedHeight(5 * (self.fontMetrics().height() + 6) + 12)
        column(self.summary, self.table, on=self)
        self.show_result(None)

    def show_result(self, fused: Fused | None) -> None:
        self.runner.cancel()
        self.setVisible(bool(fused and fused.result.sharpening))
        for close_up in self.close_ups:
            close_up.show_result(fused)
        self.summary.setText(INVITATION)
        self.table.hide()

    def inspect(self, fused: Fused, point: QPointF) -> None:
        x, y = _saved_pixel(fused, point)
        if (made := fused.result.sharpening) and 0 <= y < made.shape[0] and 0 <= x < made.shape[1]:
            self.runner.run(
                lambda _: engine.inspect_spot(made, x, y), partial(self._show, fused, x, y)
            )

    def _show(self, fused: Fused, x: int, y: int, spot: engine.Spot) -> None:
        assert fused.result.sharpening and fused.picture.measured
        step, start = fused.result.to_saved[0, ::2].tolist()
        corner, (left, top, side) = start + (1 - step) / 2, spot.cell
        self._link.mark([((left - corner) / step, (top - corner) / step, side / step)])
        if all(math.isnan(band.result) for band in spot.bands):
            self.summary.setText(f"At x {x}, y {y} a source has no data, and so has the result.")
            self.table.hide()
            return
        found, measured = fused.result.sharpening.calibration, fused.picture.measured
        self.summary.setText(
            f"At x {x}, y {y} the pan band's detail is {spot.detail:+.4g}. Each band is its "
            "enlarged value plus its gain times that, but never far under the darkest cell nearby. "
            f"The bands explain {found.agreement:.1%} of the pan band's coarse detail."
        )
        rows = []
        for number, (band, shown) in enumerate(zip(spot.bands, measured.look.bands, strict=True)):
            scale = measured.tags.scale_of(number)
            values = band.enlarged, band.result, band.recorded, band.reduced
            first, *rest = (None if math.isnan(at) else scale.of(at) for at in values)
            rows.append([shown.name, first, band.gain * scale.slope, *rest])
        self.table.show_table(Table(HEADER, rows))
        self.table.show()


def _saved_pixel(fused: Fused, point: QPointF) -> tuple[int, int]:
    """The column and row of the saved result under a point of the view."""
    x, y, _ = fused.result.to_saved @ (point.x() - 0.5, point.y() - 0.5, 1)
    return math.floor(x + 0.5), math.floor(y + 0.5)
