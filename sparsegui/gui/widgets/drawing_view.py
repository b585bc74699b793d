"""An image view on which the user can draw with the left button."""

from dataclasses import dataclass

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsEllipseItem, QGraphicsPathItem

from sparsegui.arrays import Colour
from sparsegui.gui.widgets.image_view import ImageView, ViewLink

Points = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Pen:
    """`width` is in the picture's pixels, or 0 for a hairline. A `straight` line is two points.

    One that is also `boxed` shows as the rectangle between them.
    """

    colour: Colour
    width: int
    straight: bool = False
    alpha: int = 255
    boxed: bool = False


class DrawingView(ImageView):
    """With no pen, or the middle button, dragging pans. A line stays on show until `wipe`."""

    drawn = Signal(object)  # `Points`

    def __init__(self, link: ViewLink, name: str) -> None:
        super().__init__(link, name)
        self.pen: Pen | None = None
        self._points: list[QPointF] = []
        self._lines: list[QGraphicsPathItem] = []
        self._nib = QGraphicsEllipseItem()
        self._nib.setPen(pg.mkPen("w"))
        self.add(self._nib, 40)
        self.pointed.connect(self._move_nib)
        self.set_pen(None)

    def set_pen(self, pen: Pen | None) -> None:
        self.pen = pen
        self._nib.setVisible(pen is not None and not pen.straight)
        self.viewport().setCursor(Qt.CursorShape.CrossCursor if pen else Qt.CursorShape.ArrowCursor)

    def wipe(self) -> None:
        """All lines but one that is still being drawn."""
        while len(self._lines) > bool(self._points):
            self.box.removeItem(self._lines.pop(0))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not (self.pen and self.item.picture and event.button() == Qt.MouseButton.LeftButton):
            super().mousePressEvent(event)
            return
        colour = QColor(*self.pen.colour, self.pen.alpha)
        ink = QPen(colour, self.pen.width or 2, c=Qt.PenCapStyle.RoundCap)
        ink.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        ink.setCosmetic(self.pen.straight or not self.pen.width)
        self._lines.append(QGraphicsPathItem())
        self._lines[-1].setPen(ink)
        self.add(self._lines[-1], 10)
        self._extend(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        (self.mousePressEvent if self.pen else super().mouseDoubleClickEvent)(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._points:
            self._extend(event)
            self._move_nib(self._points[-1].x(), self._points[-1].y())
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._points or event.button() != Qt.MouseButton.LeftButton:
            super().mouseReleaseEvent(event)
            return
        self._extend(event)
        points, self._points = self._points, []
        self.drawn.emit(tuple((point.x(), point.y()) for point in points))

    def _extend(self, event: QMouseEvent) -> None:
        # Through the transform, which keeps the fraction of a screen pixel.
        place = self.viewportTransform().inverted()[0].map(event.position())
        if self.pen and self.pen.straight:
            del self._points[1:]
        self._points.append(self.box.mapSceneToView(place))
        path = QPainterPath(self._points[0] + QPointF(0.01, 0))  # a click leaves a dot
        if self.pen and self.pen.boxed:
            path.addRect(QRectF(self._points[0], self._points[-1]))
        else:
            for point in self._points:
                path.lineTo(point)
        self._lines[-1].setPath(path)

    def _move_nib(self, x: float, y: float) -> None:
        width = self.pen.width if self.pen else 0
        self._nib.setRect(x - width / 2, y - width / 2, width, width)
