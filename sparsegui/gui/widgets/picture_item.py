"""Draws a `Picture` from the copy nearest the screen's resolution, so that size costs nothing."""

import math
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath, QTransform

from sparsegui.arrays import Array
from sparsegui.gui.picture import Picture

SHOW_PIXELS_FROM = 3  # screen pixels an image pixel
FORMATS = {
    1: QImage.Format.Format_Grayscale8,
    3: QImage.Format.Format_RGB888,
    4: QImage.Format.Format_RGBA8888,
}


class PictureItem(pg.GraphicsObject):
    def __init__(self) -> None:
        super().__init__()
        self.picture: Picture | None = None
        self._right_edge: float | None = None

    def show_picture(self, picture: Picture | None, to_view: Array | None = None) -> None:
        """`to_view` takes the picture's pixel centres to the view's; by default they coincide."""
        self.prepareGeometryChange()
        self.picture = picture
        transform = QTransform()
        if to_view is not None:  # Qt counts from the pixel's corner
            centres = QTransform(*to_view[:2].T.ravel().tolist())
            shift = QTransform.fromTranslate
            transform = shift(-0.5, -0.5) * centres * shift(0.5, 0.5)
        self.setTransform(transform)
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
        zoom = math.sqrt(abs(painter.deviceTransform().determinant())) or 1
        level = max(0, min(math.floor(-math.log2(zoom)), len(self.picture.levels) - 1))
        box = self.boundingRect()
        part = QRectF(0, 0, box.width() / 2**level, box.height() / 2**level)
        smooth = zoom < (1 if self.picture.crisp else SHOW_PIXELS_FROM)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
        painter.drawImage(box, as_qimage(self.picture.levels[level]), part)


def as_qimage(pixels: Array) -> QImage:
    """A view of contiguous 8-bit pixels, valid while they live."""
    kind = FORMATS[pixels.shape[2] if pixels.ndim == 3 else 1]
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], kind)
