"""The pair of plots that explain any classifier's `Decision`."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from sparsegui.gui.widgets.plot import Plot
from sparsegui.imaging.colours import class_colours
from sparsegui.sparse.decision import Decision
from sparsegui.tables import Table

LONGEST_NAME = 190  # pixels


class ResidualBars(Plot):
    """A bar a class. The least is marked, and the others are pale."""

    def __init__(self) -> None:
        super().__init__("Residual by class")
        self.plotItem.invertY()
        self.plotItem.getAxis("left").setStyle(tickLength=0, hideOverlappingLabels=False)
        self.plotItem.getAxis("bottom").setTickDensity(0.6)

    def show_decision(self, decision: Decision | None, classes: Sequence[str] = ()) -> None:
        self.plotItem.clear()
        rows = list(zip(classes, decision.residuals, strict=True)) if decision else []
        self.numbers, ticks = Table(["Class", "Residual"], rows), []
        if decision is not None:
            colours, least = class_colours(len(classes)), decision.label
            bars = pg.BarGraphItem(
                x0=0,
                y=np.arange(len(classes)),
                height=0.75,
                width=decision.residuals,
                brushes=[(*each, 255 if at == least else 130) for at, each in enumerate(colours)],
                pen=pg.mkPen(None),
            )
            mark = pg.TextItem("◀ least", self.palette().text().color(), anchor=(0, 0.5))
            mark.setPos(decision.residuals[least], least)
            self.plotItem.addItem(bars)
            self.plotItem.addItem(mark)
            self.plotItem.setRange(
                xRange=(0, max(decision.residuals.max(), 1.45 * decision.residuals[least])),
                yRange=(-0.5, len(classes) - 0.5),
                padding=0.01,
            )
            middle = Qt.TextElideMode.ElideMiddle
            names = (self.fontMetrics().elidedText(at, middle, LONGEST_NAME) for at in classes)
            ticks = list(enumerate(names))
        self.plotItem.getAxis("left").setTicks([ticks])
        widths = (self.fontMetrics().horizontalAdvance(name) for _, name in ticks)
        self.plotItem.getAxis("left").setWidth(max(widths, default=0) + 12)
        self.setMinimumHeight(60 + len(ticks) * self.fontMetrics().height())


class CoefficientBars(Plot):
    """A bar an atom, in the colour of its class."""

    def __init__(self, atom: str) -> None:
        super().__init__("Coefficients")
        self._atom = atom
        self.plotItem.setLabel("bottom", atom)
        for side in ("left", "bottom"):
            self.plotItem.getAxis(side).setTickDensity(0.6)

    def show_decision(self, decision: Decision | None, classes: Sequence[str] = ()) -> None:
        self.plotItem.clear()
        rows: list[list[object]] = []
        self.numbers = Table([self._atom, "Class", "Coefficient"], rows)
        if decision is None:
            return
        for label, colour in enumerate(class_colours(len(classes))):
            used = np.flatnonzero((decision.atom_classes == label) & (decision.coefficients != 0))
            heights = decision.coefficients[used]
            if len(used):
                bars = {"x": used + 1, "width": 0.8, "height": heights}
                self.plotItem.addItem(pg.BarGraphItem(**bars, brush=colour, pen=colour))
            rows += ([at + 1, classes[label], decision.coefficients[at]] for at in used)
        self.plotItem.enableAutoRange()
        self.plotItem.setXRange(0.5, len(decision.coefficients) + 0.5)
