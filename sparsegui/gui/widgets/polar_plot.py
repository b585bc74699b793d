"""Weights of directions that repeat every half turn."""

import numpy as np
import pyqtgraph as pg

from sparsegui.arrays import Array
from sparsegui.gui.widgets.charts import dots_of
from sparsegui.gui.widgets.plot import Plot
from sparsegui.imaging.colours import DISTINCT
from sparsegui.tables import Table

GRID = (140, 140, 140)


class PolarPlot(Plot):
    """The circle stands for a weight of 1."""

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.plotItem.setAspectLocked()
        self.plotItem.invertY()
        for side in ("left", "bottom"):
            self.plotItem.hideAxis(side)

    def show_weights(self, weights: Array | None) -> None:
        shown = () if weights is None else weights
        rows = [[180 * at / len(shown), each] for at, each in enumerate(shown)]
        self.numbers = Table(["Direction, degrees", "Weight"], rows)
        self.plotItem.clear()
        if weights is None:
            return
        reach, circle = max(1, weights.max()), np.exp(2j * np.pi * np.linspace(0, 1, 65))
        spokes = np.exp(1j * np.pi * np.arange(2 * len(weights) + 1) / len(weights))
        self.plotItem.plot(circle.real, circle.imag, pen=pg.mkPen(GRID))
        lines = reach * np.column_stack([0 * spokes, spokes]).ravel()
        self.plotItem.plot(lines.real, lines.imag, connect="pairs", pen=pg.mkPen((*GRID, 90)))
        outline, colour = spokes * np.resize(weights, len(spokes)), DISTINCT[1]
        pen = pg.mkPen(colour, width=2)
        self.plotItem.plot(outline.real, outline.imag, pen=pen, **dots_of(colour))
        for degrees in (0, 45, 90, 135):
            text = pg.TextItem(f"{degrees}°", GRID, anchor=(0.5, 0.5))
            at = np.exp(1j * np.radians(degrees))
            text.setPos(1.3 * reach * at.real, 1.25 * reach * at.imag)
            self.plotItem.addItem(text)
        self.plotItem.setRange(xRange=(-1.2 * reach, 1.5 * reach), yRange=(-reach, 1.4 * reach))
