"""Bars and lines that follow the theme. A right click exports them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QEvent, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QPainter
from PySide6.QtSvg import QSvgGenerator

from sparsegui.arrays import Array
from sparsegui.files.access import replacing
from sparsegui.files.tables import write_table
from sparsegui.gui import dialogs
from sparsegui.gui.colours import Colour

FORMATS = {"png": "Picture (*.png)", "svg": "Drawing (*.svg)", "csv": "Numbers (*.csv)"}


@dataclass(frozen=True)
class Series:
    name: str
    values: Array
    colour: Colour


class Chart(pg.PlotWidget):
    """Each series has a value at `first`, `first` + `step`, and so on."""

    def __init__(self, title: str, across: str, first: float = 0, step: float = 1) -> None:
        super().__init__(enableMenu=False)
        self._title, self._across, self._first, self._step = title, across, first, step
        self.series: Sequence[Series] = ()
        self.setAccessibleName(title)
        self.setMinimumSize(120, 90)
        self.plotItem.setMouseEnabled(False, False)
        self.plotItem.hideButtons()
        self.plotItem.setLabel("bottom", across)
        self.plotItem.getAxis("left").setTickDensity(0.6)
        export = QAction("Export as PNG, SVG or CSV…", self)
        export.triggered.connect(self._ask_and_export)
        self.addAction(export)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._follow_palette()

    def show_series(self, series: Sequence[Series]) -> None:
        self.series = series
        self.plotItem.clear()
        for number, each in enumerate(series):
            if len(each.values):
                self._draw(self._first + self._step * np.arange(len(each.values)), each, number)
        count = max((len(each.values) for each in series), default=0)
        whole = [(1, 0)] if count <= 10 and self._step == 1 else None
        self.plotItem.getAxis("bottom").setTickSpacing(levels=whole)
        self.plotItem.enableAutoRange()
        for side in ("left", "bottom"):
            self.plotItem.getAxis(side).setStyle(showValues=count > 0)

    def _draw(self, positions: Array, series: Series, number: int) -> None:
        raise NotImplementedError

    def export(self, path: Path) -> None:
        if path.suffix.lower() == ".csv":
            rows = enumerate(zip_longest(*(each.values for each in self.series)))
            header = [self._across, *(each.name for each in self.series)]
            write_table(
                path, [header, *([self._first + at * self._step, *values] for at, values in rows)]
            )
            return
        buffer = QBuffer()
        if path.suffix.lower() == ".svg":
            drawing = QSvgGenerator()
            drawing.setOutputDevice(buffer)
            drawing.setSize(self.size())
            drawing.setViewBox(self.rect())
            with QPainter(drawing) as painter:
                painter.fillRect(self.rect(), self.palette().base())
                self.scene().render(painter, QRectF(self.rect()), self.plotItem.geometry())
        else:
            self.grab().save(buffer, "PNG")
        with replacing(path) as stream:
            stream.write(buffer.data().data())

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and "series" in vars(self):
            self._follow_palette()

    def _follow_palette(self) -> None:
        ink = self.palette().text().color()
        self.setBackground(self.palette().base().color())
        self.plotItem.setTitle(self._title, color=ink, size=f"{self.font().pointSize()}pt")
        for side in ("left", "bottom"):
            self.plotItem.getAxis(side).setPen(ink)
            self.plotItem.getAxis(side).setTextPen(ink)

    def _ask_and_export(self) -> None:
        if path := dialogs.ask_save_path(self, "Export the chart", f"{self._title}.png", FORMATS):
            self.export(path)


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
        dots = {
            "symbol": "ost"[number % 3],
            "symbolSize": 5,
            "symbolPen": None,
            "symbolBrush": series.colour,
        }
        self.plotItem.plot(positions, series.values, pen=pg.mkPen(series.colour, width=2), **dots)
