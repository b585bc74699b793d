"""Plots over a plane: points by class, and a matrix as colours."""

import html
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Signal

from sparsegui.arrays import Array
from sparsegui.gui.widgets.plot import Plot
from sparsegui.imaging.colours import class_colours
from sparsegui.tables import Table

SYMBOLS = ("o", "s", "t", "d", "+", "x", "p")  # seven, to fall out of step with the colours
LONGEST_TICK = 14  # characters


class ScatterPlot(Plot):
    chosen = Signal(int)

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.plotItem.setLabels(bottom="First axis", left="Second axis")
        self.ring = pg.ScatterPlotItem(size=17, brush=None)
        self.ring.setZValue(1)
        self.plotItem.vb.addItem(self.ring, ignoreBounds=True)

    def name_axes(self, titles: Sequence[str], words: Sequence[Sequence[str] | None]) -> None:
        """Across and up. An axis with `words` has them at 0, 1 and so on."""
        for side, title, own in zip(("bottom", "left"), titles, words, strict=True):
            axis = self.plotItem.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setLabel(html.escape(title))
            ticks = [(at, word[:LONGEST_TICK]) for at, word in enumerate(own or ())]
            axis.setTicks([ticks] if ticks else None)

    def mark(self, point: Array | None) -> None:
        shown = [] if point is None or np.isnan(point).any() else [point]
        pen = pg.mkPen(self.palette().text().color(), width=2)
        self.ring.setData(pos=np.reshape(shown, (-1, 2)), pen=pen)

    def show_points(
        self, points: Array, labels: Array, classes: Sequence[str], names: Sequence[str]
    ) -> None:
        self.plotItem.clear()
        rows = list(zip(names, (classes[at] for at in labels), *points.T.tolist(), strict=True))
        self.numbers = Table(["Sample", "Class", "First axis", "Second axis"], rows)
        size = 8 if len(points) < 1000 else 5
        for label, colour in enumerate(class_colours(len(classes))):
            own, symbol = np.flatnonzero(labels == label), SYMBOLS[label % len(SYMBOLS)]
            dots = pg.ScatterPlotItem(
                pos=points[own], data=own, symbol=symbol, size=size, pen=None, brush=colour
            )
            dots.sigClicked.connect(lambda _, spots, __: self.chosen.emit(int(spots[0].data())))
            self.plotItem.addItem(dots)
        self.plotItem.enableAutoRange()


class HeatMap(Plot):
    """Dark blue is 0 or the least, and yellow the most."""

    def __init__(self, title: str, across: str, down: str, square: bool = False) -> None:
        super().__init__(title)
        self._down = down
        self._image = pg.ImageItem(axisOrder="row-major", autoDownsample=True)
        self._image.setColorMap(pg.colormap.get("viridis"))
        self.plotItem.addItem(self._image)
        self.plotItem.invertY()
        self.plotItem.setAspectLocked(square)
        self.plotItem.setLabels(bottom=across, left=down)

    def show_values(self, values: Array | None) -> None:
        shown = np.zeros((0, 0)) if values is None else values
        rows = [[at, *row] for at, row in enumerate(shown.tolist())]
        self.numbers = Table([self._down, *map(str, range(shown.shape[1]))], rows)
        self._image.setVisible(values is not None)
        if values is not None:
            low = min(0, float(values.min()))
            self._image.setImage(values, levels=(low, max(float(values.max()), low + 1e-30)))
            self._image.setPos(-0.5, -0.5)
            self.plotItem.getAxis("left").setTickSpacing(levels=[(1 + len(values) // 12, 0)])
            self.plotItem.autoRange(padding=0)
