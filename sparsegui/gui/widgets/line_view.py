"""An image view with one straight line on it, which the user draws and drags."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from sparsegui.arrays import Array
from sparsegui.gui.widgets.image_view import MARK, ImageView, ViewLink

Ends = tuple[tuple[float, float], tuple[float, float]]
"""Each (x, y), with the first pixel's centre at (0, 0)."""

REACH, SHORTEST = 9, 4  # screen pixels
# Which ends follow the pointer from each handle: the start, the end and the middle.
MOVED = np.array([[1, 0], [0, 1], [1, 1]])[..., None]


class LineView(ImageView):
    """Dragging a handle moves an end or the whole line; dragging elsewhere draws a new one."""

    dragged = Signal(object)  # the `Ends` that the user wants, for the owner to show

    def __init__(self, link: ViewLink, name: str) -> None:
        super().__init__(link, name)
        self._ends: Array | None = None
        self._grip: tuple[Array, Array, Array] | None = None  # the press, the ends then, `MOVED`
        self._casing = pg.PlotCurveItem(pen=pg.mkPen("k", width=4), antialias=True)
        self._line = pg.PlotCurveItem(pen=pg.mkPen(MARK, width=2), antialias=True)
        self._dots = pg.ScatterPlotItem(pen="k", brush=MARK)
        for depth, each in enumerate((self._casing, self._line, self._dots), 20):
            self.add(each, depth)
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)

    def show_line(self, ends: Ends | None) -> None:
        """Its start is round and its end square."""
        self._ends = None if ends is None else np.array(ends, float)
        places = self._places() + 0.5
        for each in (self._casing, self._line):
            each.setData(*places[:2].T)
        count = len(places)
        self._dots.setData(*places.T, symbol=list("osd")[:count], size=[11, 10, 9][:count])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.item.picture or event.button() != Qt.MouseButton.LeftButton:
            super().mousePressEvent(event)
            return
        press = self._place_of(event)
        away = np.hypot(*(self._places() - press).T) / self.box.viewPixelSize()[0]
        if self._ends is not None and away.min() <= REACH:
            self._grip = press, self._ends, MOVED[away.argmin()]
        else:
            self._grip = press, np.array([press, press]), MOVED[1]

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip:
            self._drag(event)
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._grip and event.button() == Qt.MouseButton.LeftButton:
            self._drag(event)
            self._grip = None
        else:
            super().mouseReleaseEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.link.fit()

    def _drag(self, event: QMouseEvent) -> None:
        if not (self._grip and self.item.picture):
            return
        (press, ends, moved), last = self._grip, np.array(self.item.picture.values.shape[1::-1]) - 1
        step = self._place_of(event) - press
        if moved.all():  # it stops at the edge, and keeps its length
            step = step.clip(-ends.min(axis=0), last - ends.max(axis=0))
        start, end = (ends + moved * step).clip(0, last).round(2).tolist()
        if np.hypot(*np.subtract(end, start)) >= SHORTEST * self.box.viewPixelSize()[0]:
            self.dragged.emit((tuple(start), tuple(end)))

    def _places(self) -> Array:
        """Of the handles."""
        ends = self._ends
        return np.zeros((0, 2)) if ends is None else np.vstack([ends, ends.mean(axis=0)])

    def _place_of(self, event: QMouseEvent) -> Array:
        on_screen = self.viewportTransform().inverted()[0].map(event.position())
        return np.array(self.box.mapSceneToView(on_screen).toTuple()) - 0.5

    def _handles(self) -> list[QPointF]:
        places = (self.box.mapViewToScene(QPointF(*at)) for at in self._places() + 0.5)
        return [place for place in places if self.rect().contains(place.toPoint())]
