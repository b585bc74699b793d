"""The pair of plots that explain any classifier's `Decision`."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from sparsegui.gui.dialogs import tip
from sparsegui.gui.widgets.plot import Plot
from sparsegui.imaging.colours import class_colours
from sparsegui.sparse.decision import Decision
from sparsegui.tables import Table

LONGEST_NAME = 190  # pixels


class ResidualBars(Plot):
    """A bar a class. The least is marked, and the others are pale. They stand `upright` only over
    names as short as digits.
    """

    def __init__(self, upright: bool = False) -> None:
        super().__init__("Residual: least wins")
        self.setToolTip(tip("What each class's examples leave unexplained. The shortest bar wins."))
        self._upright = upright
        names, values = ("bottom", "left") if upright else ("left", "bottom")
        self._names = self.plotItem.getAxis(names)
        self._names.setStyle(tickLength=0, hideOverlappingLabels=False)
        self.plotItem.getAxis(values).setTickDensity(0.6)
        self.plotItem.invertY(not upright)

    def show_decision(self, decision: Decision | None, classes: Sequence[str] = ()) -> None:
        self.plotItem.clear()
        rows = list(zip(classes, decision.residuals, strict=True)) if decision else []
        self.numbers = Table(["Class", "Residual"], rows)
        if decision is None:
            return
        lengths, least, places = decision.residuals, decision.label, np.arange(len(classes))
        colours = enumerate(class_colours(len(classes)))
        look = {
            "brushes": [(*rgb, 255 if at == least else 130) for at, rgb in colours],
            "pen": pg.mkPen(None),
        }
        ink, font = class_colours(len(classes))[least], self.fontMetrics()
        along, across = (0, max(lengths.max(), 1.45 * lengths[least])), (-0.5, len(classes) - 0.5)
        names = [font.elidedText(at, Qt.TextElideMode.ElideMiddle, LONGEST_NAME) for at in classes]
        if self._upright:
            bars = pg.BarGraphItem(x=places, width=0.75, height=lengths, **look)
            (mark := pg.TextItem("▼", ink, anchor=(0.5, 1))).setPos(least, lengths[least])
            self.plotItem.setRange(xRange=across, yRange=along, padding=0.01)
        else:
            bars = pg.BarGraphItem(x0=0, y=places, height=0.75, width=lengths, **look)
            (mark := pg.TextItem("◀ best fit", ink, anchor=(0, 0.5))).setPos(lengths[least], least)
            self.plotItem.setRange(xRange=along, yRange=across, padding=0.01)
            self._names.setWidth(max(map(font.horizontalAdvance, names)) + 12)
            self.setMinimumHeight(60 + len(names) * font.height())
        self.plotItem.addItem(bars)
        self.plotItem.addItem(mark)
        self._names.setTicks([list(enumerate(names))])


class CoefficientBars(Plot):
    """A bar an atom, in the colour of its class."""

    def __init__(self, atom: str) -> None:
        super().__init__("Coefficients")
        self._atom = atom
        self.setToolTip(tip("How much of each example it takes to build this, by class colour."))
        self.plotItem.setLabel("bottom", atom)
        for side in ("left", "bottom"):
            self.plotItem.getAxis(side).setTickDensity(0.6)

    def show_decision(self, decision: Decision | None, classes: Sequence[str] = ()) -> None:
        self.plotItem.clear()
        rows: list[list[object]] = []
        if decision is None:
            self.numbers = Table([], rows)
            return
        for label, colour in enumerate(class_colours(len(classes))):
            used = np.flatnonzero((decision.atom_classes == label) & (decision.coefficients != 0))
            heights = decision.coefficients[used]
            if len(used):
                bars = {"x": used + 1, "width": 0.8, "height": heights}
                self.plotItem.addItem(pg.BarGraphItem(**bars, brush=colour, pen=colour))
            rows += ([at + 1, classes[label], decision.coefficients[at]] for at in used)
        self.numbers = Table([self._atom, "Class", "Coefficient"], rows)
        self.plotItem.enableAutoRange()
        self.plotItem.setXRange(0.5, len(decision.coefficients) + 0.5)
