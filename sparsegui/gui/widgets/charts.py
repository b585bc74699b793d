"""Series of numbers as bars and lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pyqtgraph as pg

from sparsegui.arrays import Array, Colour
from sparsegui.gui.widgets.plot import Plot
from sparsegui.tables import Table


@dataclass(frozen=True)
class Series:
    name: str
    values: Array
    colour: Colour
    dashed: bool = False  # a line to compare with


class Chart(Plot):
    """Each series has a value at `first`, `first` + `step`, and so on."""

    def __init__(self, title: str, across: str, first: float = 0, step: float = 1) -> None:
        super().__init__(title)
        self.series: Sequence[Series] = ()
        self.plotItem.getAxis("left").setTickDensity(0.6)
        self.set_positions(across, first, step)

    def set_positions(self, across: str, first: float, step: float) -> None:
        self._across, self._first, self._step = across, first, step
        self.plotItem.setLabel("bottom", across)

    def show_series(self, series: Sequence[Series], positions: Array | None = None) -> None:
        """`positions` are for values that are not evenly spaced."""
        count = max((len(each.values) for each in series), default=0)
        places = self._first + self._step * np.arange(count) if positions is None else positions
        rows = list(zip_longest(places.tolist(), *(each.values for each in series)))
        self.series, self.numbers = series, Table([self._across, *(at.name for at in series)], rows)
        self.plotItem.clear()
        for number, each in enumerate(series):
            if len(each.values):
                self._draw(places[: len(each.values)], each, number)
        whole = np.ptp(places if count else 0) < 10 and self._step == 1
        self.plotItem.getAxis("bottom").setTickSpacing(levels=[(1, 0)] if whole else None)
        self.plotItem.enableAutoRange()

    def _draw(self, positions: Array, series: Series, number: int) -> None:
        raise NotImplementedError


class BarChart(Chart):
    def _draw(self, positions: Array, series: Series, number: int) -> None:
        width = 0.8 * self._step / len(self.series)
        left = positions - 0.4 * self._step + number * width
        # Among many bars, one would be thinner than a pixel without an outline.
        pen = pg.mkPen(series.colour if len(positions) > 100 else None)
        bars = pg.BarGraphItem(
            x0=left, width=width, height=series.values, brush=series.colour, pen=pen
        )
        self.plotItem.addItem(bars)


class LineChart(Chart):
    def _draw(self, positions: Array, series: Series, number: int) -> None:
        dots = {} if series.dashed else dots_of(series.colour, "ost"[number % 3])
        pen = pg.mkPen(series.colour, width=2, dash=[4, 3] if series.dashed else None)
        self.plotItem.plot(positions, series.values, pen=pen, **dots)


class CurveChart(Chart):
    """For one series with too many values for dots. Its name is on the upright axis."""

    def _draw(self, positions: Array, series: Series, number: int) -> None:
        self.plotItem.getAxis("left").enableAutoSIPrefix(False)
        self.plotItem.setLabel("left", series.name)
        self.plotItem.plot(positions, series.values, pen=pg.mkPen(series.colour, width=2))


def dots_of(colour: Colour, symbol: str = "o") -> dict[str, object]:
    return {"symbol": symbol, "symbolSize": 5, "symbolPen": None, "symbolBrush": colour}
