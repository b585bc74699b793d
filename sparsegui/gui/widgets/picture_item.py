"""Draws a `Picture` from the copy nearest the screen's resolution, so that size costs nothing."""

import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPainterPath, QTransform

from sparsegui.arrays import Array
from sparsegui.gui.look import Look
from sparsegui.gui.picture import Picture

SHOW_PIXELS_FROM = 3  # screen pixels an image pixel
TILE = 128
FORMATS = {
    1: QImage.Format.Format_Grayscale8,
    3: QImage.Format.Format_RGB888,
    4: QImage.Format.Format_RGBA8888,
}


class PictureItem(pg.GraphicsObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.picture: Picture | None = None
        self.look: Look | None = None  # if not the picture's own
        self._right_edge: float | None = None
        self._drawn: tuple[object, Array] | None = None

    def show_picture(self, picture: Picture | None, to_view: Array | None = None) -> None:
        """`to_view` takes the picture's pixel centres to the view's; by default they coincide."""
        self.prepareGeometryChange()
        self.picture, self._drawn = picture, None
        transform = QTransform()
        if to_view is not None:  # Qt counts from the pixel's corner
            centres = QTransform(*to_view.T.ravel().tolist())
            shift = QTransform.fromTranslate
            transform = shift(-0.5, -0.5) * centres * shift(0.5, 0.5)
        self.setTransform(transform)
        self.changed.emit()
        self.update()

    def cut_at(self, x: float) -> None:
        """Draw only what lies left of this position in the view."""
        self._right_edge = x
        self.update()

    def pixel_at(self, point: QPointF) -> tuple[int, int] | None:
        """The picture's column and row under a point of the view."""
        own = self.mapFromParent(point)
        x, y, box = math.floor(own.x()), math.floor(own.y()), self.boundingRect()
        hidden = self._right_edge is not None and point.x() > self._right_edge
        return (x, y) if 0 <= x < box.width() and 0 <= y < box.height() and not hidden else None

    def place(self) -> QRectF:
        """The part of the view that the picture covers."""
        return self.mapRectToParent(self.boundingRect())

    def boundingRect(self) -> QRectF:
        height, width = self.picture.values.shape[:2] if self.picture else (0, 0)
        return QRectF(0, 0, width, height)

    def paint(self, painter: QPainter, *_: Any) -> None:
        if self.picture is None:
            return
        if self._right_edge is not None:
            shown = self.place()
            shown.setRight(max(shown.left(), min(shown.right(), self._right_edge)))
            outline = QPainterPath()
            outline.addPolygon(self.mapFromParent(shown))
            painter.setClipPath(outline, Qt.ClipOperation.IntersectClip)
        zoom = zoom_at(painter.deviceTransform(), self.boundingRect().center())
        level, box = self.picture.level_for(zoom), self.boundingRect()
        part = QRectF(0, 0, box.width() / 2**level, box.height() / 2**level)
        smooth = zoom < (1 if self.picture.crisp else SHOW_PIXELS_FROM)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
        if self.picture.is_ready(self.look):
            painter.drawImage(box, as_qimage(self.picture.levels[level]), part)
        elif not (seen := self.viewRect().intersected(box)).isEmpty():
            # Only what is in sight is drawn anew, in whole tiles so that panning seldom has to.
            tile = TILE * 2**level
            left, top = (int(at // tile) * TILE for at in (seen.left(), seen.top()))
            right, bottom = (math.ceil(at / tile) * TILE for at in (seen.right(), seen.bottom()))
            key = level, left, top, right, bottom, self.look
            if not self._drawn or self._drawn[0] != key:
                window = np.s_[top:bottom, left:right]
                self._drawn = key, self.picture.shown(level, window, self.look)
            part = part.intersected(QRectF(QPointF(left, top), QPointF(right, bottom)))
            place = QRectF(part.topLeft() * 2**level, part.size() * 2**level)
            painter.drawImage(place, as_qimage(self._drawn[1]), part.translated(-left, -top))


def zoom_at(transform: QTransform, point: QPointF) -> float:
    depth = transform.m13() * point.x() + transform.m23() * point.y() + transform.m33()
    return math.sqrt(abs(transform.determinant() / depth**3)) or 1


def as_qimage(pixels: Array) -> QImage:
    """A view of contiguous 8-bit pixels, valid while they live."""
    kind = FORMATS[pixels.shape[2] if pixels.ndim == 3 else 1]
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], kind)
