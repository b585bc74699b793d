"""Axial, coronal and sagittal slices through one voxel of two fused volumes."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import QSlider, QWidget

from sparsegui.analysis.fusion.volumes.settings import GREY as NO_PALETTE
from sparsegui.arrays import Array
from sparsegui.gui.look import Band, Look
from sparsegui.gui.picture import Picture
from sparsegui.gui.widgets.controls import label, slider
from sparsegui.gui.widgets.image_view import ImageView, ViewLink
from sparsegui.gui.widgets.layout import column, row, splitter
from sparsegui.gui.widgets.legends import MARGIN, draw_colour_bar, draw_scale_bar
from sparsegui.imaging.channels import GREY
from sparsegui.imaging.colours import DISTINCT
from sparsegui.imaging.image import Tags
from sparsegui.imaging.volume import MILLIMETRE, Grid, Volume
from sparsegui.tables import shown

if TYPE_CHECKING:
    from sparsegui.analysis.fusion.volumes.pair import FusedVolumes

Voxel = tuple[int, int, int]

# Each plane's name, and the patient's sides at its left, right, top and bottom.
PLANES = {"Axial": "RLAP", "Coronal": "RLSI", "Sagittal": "APSI"}
LONGEST_SIDE = 1024  # pixels of a drawn slice
NOTCH = 120  # of a mouse's wheel
SLICE_KEYS = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1}
Align = Qt.AlignmentFlag
SIDES = (
    Align.AlignLeft | Align.AlignVCenter,
    Align.AlignRight | Align.AlignVCenter,
    Align.AlignTop | Align.AlignHCenter,
    Align.AlignBottom | Align.AlignHCenter,
)


class SliceView(ImageView):
    """The wheel and the page keys go through the slices. With Ctrl, the wheel zooms."""

    stepped = Signal(int)

    def __init__(self, name: str) -> None:
        self.fused: FusedVolumes | None = None
        self.grid: Grid | None = None  # of the picture, whose pixels are square
        self._values: dict[Volume, Array] = {}
        self.has_colour_bar, self._sides, self._turned = False, PLANES[name], 0
        super().__init__(ViewLink(), f"{name} slice")
        self.box.setBackgroundColor("k")
        pen = pg.mkPen((*DISTINCT[4], 110))
        self._lines = pg.InfiniteLine(angle=90, pen=pen), pg.InfiniteLine(angle=0, pen=pen)
        for line in self._lines:
            self.add(line, 5)

    def show_slice(self, fused: FusedVolumes | None, grid: Grid | None) -> None:
        """On the same `grid` as before, only the colours are made anew."""
        if grid is not self.grid:
            self._values = fused.pair.values_on(grid) if fused and grid else {}
        self.fused, self.grid = fused, grid
        pixels = fused.coloured(self._values) if fused else None
        self.show_whole(None if pixels is None else Picture([pixels], pixels))

    def show_cross(self, point: Array | None) -> None:
        for line in self._lines:
            line.setVisible(point is not None)
            if self.grid and point is not None:
                line.setPos((self.grid.index(point)[:0:-1] + 0.5).tolist())

    def point_at(self, x: float, y: float) -> Array | None:
        """Where in the patient a point of the view lies."""
        if not self.grid or self.item.pixel_at(QPointF(x, y)) is None:
            return None
        return self.grid.point(np.array([0, y - 0.5, x - 0.5]))

    def describe(self, point: QPointF) -> str:
        if not self.fused or (place := self.point_at(point.x(), point.y())) is None:
            return ""
        values = []
        for volume in (self.fused.base, self.fused.top):
            value = volume.value_at(place)
            text = "no data" if np.isnan(value) else f"{shown(value)} {volume.tags.unit or ''}"
            values.append(f"{volume.title} {text}".rstrip())
        sides = zip(place, ("RL", "AP", "IS"), strict=True)
        where = ", ".join(f"{letters[bool(at >= 0)]} {abs(at):.1f}" for at, letters in sides)
        return f"{where} mm:  {', '.join(values)}"

    def drawForeground(self, painter: QPainter, _: QRectF) -> None:
        if not (self.fused and self.grid):
            return
        room, overlay = self.box.sceneBoundingRect(), self.fused.overlay
        painter.setFont(self.font())
        painter.setPen(Qt.GlobalColor.white)
        for letter, side in zip(self._sides, SIDES, strict=True):
            painter.drawText(room.adjusted(MARGIN, 0, -MARGIN, 0), side, letter)
        draw_scale_bar(
            painter, room, MILLIMETRE * self.grid.spacing[2] * self.box.viewPixelSize()[0]
        )
        if self.has_colour_bar and overlay.palette != NO_PALETTE:
            band = Band("", GREY, float(overlay.scale.low), float(overlay.scale.high))
            draw_colour_bar(
                painter, room, Look((band,), overlay.palette), Tags(unit=self.fused.top.tags.unit)
            )

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            super().wheelEvent(event)
            return
        self._turned += event.angleDelta().y()  # a touchpad sends parts of a notch
        if steps := int(self._turned / NOTCH):
            self._turned -= steps * NOTCH
            self._step(-steps, self.mapToScene(event.position().toPoint()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := SLICE_KEYS.get(Qt.Key(event.key())):
            self._step(step, self.pointer.place)
        else:
            super().keyPressEvent(event)

    def _step(self, steps: int, pointer: QPointF) -> None:
        self.stepped.emit(steps)
        self._hover(pointer)  # another voxel is under it now

    def _handles(self) -> list[QPointF]:
        return []  # the cross is moved by a click


class ThreePlanes(QWidget):
    """They are planes of the finer volume's own slices, and meet in `voxel`."""

    def __init__(self) -> None:
        super().__init__()
        self.voxel: Voxel | None = None  # None is the middle
        self._fused: FusedVolumes | None = None
        self._grid: Grid | None = None
        self._drawn: dict[int, int] = {}
        self.views = [SliceView(name) for name in PLANES]
        self.views[0].has_colour_bar = True
        self.sliders = [slider(f"{name} slice number", "Go through the slices.") for name in PLANES]
        self._counts, panes = [label() for _ in PLANES], []
        for axis, (name, view, bar) in enumerate(
            zip(PLANES, self.views, self.sliders, strict=True)
        ):
            self._counts[axis].setFixedWidth(self.fontMetrics().horizontalAdvance("000 of 000 "))
            bar.valueChanged.connect(self._slid)
            view.stepped.connect(partial(_advance, bar))
            view.clicked.connect(partial(self._go_to_click, view))
            panes.append(column((view, 1), row(label(name), (bar, 1), self._counts[axis])))
        beside = splitter((panes[1], 1), (panes[2], 1), upright=True)
        column(splitter((panes[0], 3), (beside, 2)), on=self)

    def show_fused(self, fused: FusedVolumes | None) -> None:
        if fused and self._fused and fused.pair is self._fused.pair:
            self._fused = fused
            for view in self.views:
                view.show_slice(fused, view.grid)
            return
        self._fused, self._drawn = fused, {}
        self._grid = fused.pair.grid.upright() if fused else None
        self.go_to(self.voxel)

    def go_to(self, voxel: Voxel | None) -> None:
        self.voxel, grid = voxel, self._grid
        shape = np.array(grid.shape if grid else (1, 1, 1))
        at = np.clip(shape // 2 if voxel is None else voxel, 0, shape - 1)
        for axis, (view, bar) in enumerate(zip(self.views, self.sliders, strict=True)):
            number = int(at[axis])
            with QSignalBlocker(bar):
                bar.setMaximum(int(shape[axis]) - 1)
                bar.setValue(number)
            bar.setEnabled(grid is not None)
            self._counts[axis].setText(f"{number + 1} of {shape[axis]}" if grid else "")
            if self._drawn.get(axis) != number:
                self._drawn[axis] = number
                view.show_slice(
                    self._fused, grid and grid.plane(number, axis).squared(LONGEST_SIDE)
                )
            view.show_cross(grid.point(at) if grid else None)

    def _slid(self) -> None:
        plane, row, column = (bar.value() for bar in self.sliders)
        self.go_to((plane, row, column))

    def _go_to_click(self, view: SliceView, x: float, y: float) -> None:
        if self._grid and (point := view.point_at(x, y)) is not None:
            plane, row, column = np.rint(self._grid.index(point)).astype(int).tolist()
            self.go_to((plane, row, column))


def _advance(bar: QSlider, steps: int) -> None:
    bar.setValue(bar.value() + steps)
