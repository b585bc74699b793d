"""A page, set square, with an outline round each cell. Nothing covers its writing."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPolygonF

from sparsegui.analysis.digits.table.grid import Cell
from sparsegui.analysis.digits.table.reading import Place, Reading
from sparsegui.arrays import Colour
from sparsegui.gui.picture import Picture
from sparsegui.gui.widgets.drawing_view import DrawingView, Pen, Points
from sparsegui.gui.widgets.image_view import ViewLink
from sparsegui.imaging.colours import DISTINCT

SURE, DOUBTFUL, CHECKED, CHOSEN = DISTINCT[1], DISTINCT[5], DISTINCT[2], (200, 0, 200)
BOX_PEN = Pen(CHOSEN, 0, straight=True, boxed=True)
SMALLEST_DRAG = 5  # screen pixels: less is a click


def outline_of(cell: Cell) -> QPolygonF:
    return QPolygonF([QPointF(*each) for each in cell.corners or ()])


class Outlines(pg.GraphicsObject):
    """Polygons, each with a colour and a width in screen pixels."""

    def __init__(self) -> None:
        super().__init__()
        self.shapes: list[tuple[QPolygonF, Colour, int]] = []

    def show_shapes(self, shapes: list[tuple[QPolygonF, Colour, int]]) -> None:
        self.shapes = shapes
        self.update()

    def boundingRect(self) -> QRectF:
        return QRectF(-1e5, -1e5, 1e6, 1e6)

    def paint(self, painter: QPainter, *_: Any) -> None:
        for shape, colour, width in self.shapes:
            painter.setPen(pg.mkPen(colour, width=width))
            painter.drawPolygon(shape)


class BoxView(DrawingView):
    """With BOX_PEN, a drag is `boxed` as x, y, x, y within the picture, and a click is a click."""

    boxed = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__(ViewLink(), name)
        self.outlines = Outlines()
        self.add(self.outlines, 5)
        self.drawn.connect(self._take)

    def _take(self, points: Points) -> None:
        self.wipe()
        box = QRectF(QPointF(*points[0]), QPointF(*points[-1])).normalized() & self.item.place()
        if min(box.width(), box.height()) > SMALLEST_DRAG * self.box.viewPixelSize()[0]:
            self.boxed.emit(np.array([box.left(), box.top(), box.right(), box.bottom()]))
        else:
            self.clicked.emit(*points[-1])


class PageView(BoxView):
    picked = Signal(object)  # a `Place`

    def __init__(self) -> None:
        super().__init__("Page")
        self._cells: dict[Place, QPolygonF] = {}
        self._upright: tuple[float, ...] = ()
        self._place: Place | None = None
        self.clicked.connect(self._pick)

    def show_page(self, picture: Picture | None, upright: tuple[float, ...]) -> None:
        if picture is not self.item.picture or upright != self._upright:
            self._upright, self._place = upright, None
            self.item.show_picture(picture, np.reshape(upright, (3, 3)))
            if picture:
                self.link.set_scene(self.item.place().size().toSize().toTuple()[::-1])

    def show_reading(self, reading: Reading, place: Place | None) -> None:
        to_view, shapes = self.item.transform(), []
        self._cells = {at: to_view.map(outline_of(it)) for at, it in reading.cells() if it.corners}
        for at, outline in self._cells.items():
            if (cell := reading[at]).flagged:
                shapes.append((outline, DOUBTFUL, 2))
            elif cell.text:
                shapes.append((outline, CHECKED if cell.checked else SURE, 1))
        if place and (chosen := self._cells.get(place)):
            shapes.append((chosen, CHOSEN, 3))
            shown, box = self.box.viewRect(), chosen.boundingRect()
            if place != self._place and not shown.contains(box.center()):
                self.link.show(shown.translated(box.center() - shown.center()))
        self._place = place
        self.outlines.show_shapes(shapes)

    def _pick(self, x: float, y: float) -> None:
        point = QPointF(x, y)
        distances = {
            place: (outline.boundingRect().center() - point).manhattanLength()
            for place, outline in self._cells.items()
            if outline.containsPoint(point, Qt.FillRule.OddEvenFill)
        }
        if distances:
            self.picked.emit(min(distances, key=distances.__getitem__))
