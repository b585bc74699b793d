"""How often each value occurs, with a black and a white point to drag."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSignalBlocker, Qt, Signal

from sparsegui.arrays import Array
from sparsegui.gui.widgets.plot import Plot
from sparsegui.imaging.colours import DISTINCT

BINS = 256


class Histogram(Plot):
    """Counts are on a logarithmic scale, so that a few bright pixels show."""

    dragged = Signal(float, float)

    def __init__(self) -> None:
        super().__init__("Histogram")
        self.setFixedHeight(140)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the two number boxes do the same
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.plotItem.hideAxis("left")
        self.bars = self.plotItem.plot(fillLevel=0, brush=(128, 128, 128), pen=None)
        self.points = pg.LinearRegionItem(
            brush=(*DISTINCT[4], 40),
            pen=pg.mkPen(DISTINCT[0], width=3),
            hoverPen=pg.mkPen(DISTINCT[5], width=5),
        )
        self.plotItem.addItem(self.points, ignoreBounds=True)
        self.points.sigRegionChanged.connect(lambda: self.dragged.emit(*self.points.getRegion()))

    def show_values(self, sample: Array, whole: bool, black: float, white: float) -> None:
        """`whole` numbers get bins of equal numbers of them."""
        if not (self.points.moving or any(line.moving for line in self.points.lines)):
            low, high = (
                float(each([black, white, *([each(sample)] if sample.size else [])]))
                for each in (np.min, np.max)
            )
            width = np.ceil((high - low + 1) / BINS) if whole else (high - low) / (BINS - 1) or 1
            edges = (np.floor(low) if whole else low) + width * (
                np.arange((high - low) // width + 3) - 0.5
            )
            counts = np.bincount(np.searchsorted(edges, sample) - 1, minlength=len(edges) - 1)
            self.bars.setData(edges, np.log1p(counts), stepMode="center")
            self.plotItem.show()
            self.plotItem.setXRange(low, high, padding=0.06)
            with QSignalBlocker(self):
                self.points.setRegion((black, white))
