"""Views of a thermal result: with its colour bar, and with spots and boxes to draw and drag."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPolygonF

from sparsegui import engine
from sparsegui.analysis.fusion.thermal.marks import Mark
from sparsegui.arrays import Array, Box
from sparsegui.gui.look import Band, Look
from sparsegui.gui.tabs.fusion.tasks import Fused
from sparsegui.gui.widgets.image_view import ImageView, ViewLink
from sparsegui.gui.widgets.legends import PADDING, PLATE, draw_colour_bar
from sparsegui.gui.widgets.line_view import REACH, SHORTEST
from sparsegui.imaging.channels import GREY
from sparsegui.imaging.image import Tags
from sparsegui.imaging.radiometry import CELSIUS

SCREEN_PALETTES = {"white-hot": "", "black-hot": "inverted"}  # the others have the same names
CHOSEN = (0, 255, 255)  # which the palettes for heat lack
ARM, HANDLE = 8, 3  # screen pixels
# Which of left, top, right and bottom follow the pointer: from the middle, and from each corner.
MOVED = np.array([[1, 1, 1, 1], [1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 1, 1], [1, 0, 0, 1]])


def temperature_at(thermogram: engine.Thermogram, point: QPointF) -> str:
    """For the line that tells what is under the pointer."""
    x, y = thermogram.pixel_at(point.x() - 0.5, point.y() - 0.5)
    if min(x, y) < 0 or not Mark("", (x, y, 1, 1)).lies_in(thermogram.celsius.shape):
        return ""
    value = float(thermogram.celsius[y, x])
    return f"thermal x {x}, y {y}:  " + ("no data" if math.isnan(value) else f"{value:.1f} °C")


class ResultView(ImageView):
    def __init__(self, link: ViewLink, name: str) -> None:
        super().__init__(link, name)
        self.thermogram: engine.Thermogram | None = None
        self.colour_bar: Look | None = None

    def show_result(self, fused: Fused | None) -> None:
        self.thermogram, self.colour_bar = fused.thermogram if fused else None, None
        if fused and self.thermogram and fused.thermal.in_palette:
            palette, shown = fused.result.settings.palette, self.thermogram.shown
            band = Band("", GREY, shown.low, shown.high)
            self.colour_bar = Look((band,), SCREEN_PALETTES.get(palette, palette))
        self.item.show_picture(fused.picture if fused else None)

    def drawForeground(self, painter: QPainter, part: QRectF) -> None:
        super().drawForeground(painter, part)
        if self.colour_bar:
            room = self.box.sceneBoundingRect()
            draw_colour_bar(painter, room, self.colour_bar, Tags(unit=CELSIUS))


@dataclass(frozen=True)
class _Grip:
    """Of the mark with this `number`, or of a new one. `ends` are its first and last pixels."""

    number: int | None
    press: QPointF
    ends: Array
    moved: Array


class MarkingView(ResultView):
    """A click sets a spot and a drag draws a box, unless it takes hold of a mark's handle."""

    placed = Signal(object, object)  # a mark's number or None for a new one, and its `Box`
    picked = Signal(int)

    def __init__(self, link: ViewLink, name: str) -> None:
        super().__init__(link, name)
        self._marks: Sequence[Mark] = ()
        self._chosen: int | None = None
        self._grip: _Grip | None = None
        self._draft: Box | None = None
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)

    def show_marks(self, marks: Sequence[Mark], chosen: int | None) -> None:
        if marks != self._marks:
            self._grip = self._draft = None
        self._marks, self._chosen = marks, chosen
        self.viewport().update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.thermogram or event.button() != Qt.MouseButton.LeftButton:
            super().mousePressEvent(event)
            return
        press, pixel = event.position(), self._pixel_at(event.position())
        grips = [
            (math.dist(place.toTuple(), press.toTuple()), number, handle)
            for number, mark in enumerate(self._marks)
            for handle, place in enumerate(self._handles_of(mark))
        ]
        if grips and min(grips)[0] <= REACH:
            _, number, handle = min(grips)
            left, top, width, height = self._marks[number].box
            ends = np.array([left, top, left + width - 1, top + height - 1])
            self._grip = _Grip(number, press, ends, MOVED[handle])
            self.picked.emit(number)
        elif (pixel == pixel.clip(0, self._last_pixel())).all():
            self._grip = _Grip(None, press, np.tile(pixel, 2), MOVED[3])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip:
            self._draft = self._dragged(self._grip, event.position())
            self.viewport().update()
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not (grip := self._grip) or event.button() != Qt.MouseButton.LeftButton:
            super().mouseReleaseEvent(event)
            return
        self._grip = self._draft = None
        self.placed.emit(grip.number, self._dragged(grip, event.position()))
        self.viewport().update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Its first click has set a spot, so the second must not move the picture."""

    def drawForeground(self, painter: QPainter, part: QRectF) -> None:
        super().drawForeground(painter, part)
        marks: dict[int | None, Mark] = dict(enumerate(self._marks))
        chosen = self._chosen
        if self._grip and self._draft:
            chosen = self._grip.number
            marks[chosen] = Mark("" if chosen is None else marks[chosen].name, self._draft)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for number, mark in marks.items():
            self._draw(painter, mark, number == chosen)

    def _draw(self, painter: QPainter, mark: Mark, chosen: bool) -> None:
        if not self.thermogram:
            return
        middle, *corners = self._handles_of(mark)
        for pen in (pg.mkPen("k", width=3), pg.mkPen(CHOSEN if chosen else "w", width=1.5)):
            painter.setPen(pen)
            painter.drawPolygon(QPolygonF(corners))
            for arm in (QPointF(ARM, 0), QPointF(0, ARM)) if mark.is_spot else ():
                painter.drawLine(middle - arm, middle + arm)
            for place in (middle, *corners) if corners else ():
                painter.drawEllipse(place, HANDLE, HANDLE)
        text = self.thermogram.label(mark.name, mark).lstrip(": ")
        plate = QRectF(painter.fontMetrics().boundingRect(text)).adjusted(-PADDING, 0, PADDING, 0)
        plate.moveBottomLeft((corners or [middle])[0] + QPointF(HANDLE, -2 * HANDLE))
        painter.fillRect(plate, PLATE)
        painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, text)

    def _dragged(self, grip: _Grip, position: QPointF) -> Box:
        step, last = self._pixel_at(position) - self._pixel_at(grip.press), self._last_pixel()
        if (position - grip.press).manhattanLength() < SHORTEST:
            step *= 0
        if grip.moved.all():  # it stops at the edge, and keeps its size
            step = step.clip(-grip.ends[:2], last - grip.ends[2:])
        ends = (grip.ends + grip.moved * np.tile(step, 2)).reshape(2, 2).clip(0, last)
        (left, top), (right, bottom) = np.sort(ends, axis=0).tolist()
        return left, top, right - left + 1, bottom - top + 1

    def _last_pixel(self) -> Array:
        assert self.thermogram
        return np.array(self.thermogram.celsius.shape[::-1]) - 1

    def _pixel_at(self, position: QPointF) -> Array:
        assert self.thermogram
        point = self.box.mapSceneToView(self.viewportTransform().inverted()[0].map(position))
        return np.array(self.thermogram.pixel_at(point.x() - 0.5, point.y() - 0.5))

    def _handles_of(self, mark: Mark) -> list[QPointF]:
        """On the screen: its middle, and a box's corners."""
        assert self.thermogram
        corners = self.thermogram.outline(mark) + 0.5
        places = [corners.mean(axis=0), *(() if mark.is_spot else corners)]
        return [self.box.mapViewToScene(QPointF(*each)) for each in places]

    def _handles(self) -> list[QPointF]:
        places = (place for mark in self._marks for place in self._handles_of(mark))
        return [place for place in places if self.rect().contains(place.toPoint())]
