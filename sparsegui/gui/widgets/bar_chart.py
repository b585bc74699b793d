"""Grouped bars, for coefficients and residuals. A right click exports them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QEvent, QRectF, Qt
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


class BarChart(pg.PlotWidget):
    """Each series has a bar at `first`, `first` + 1, and so on."""

    def __init__(self, title: str, across: str, first: int = 0) -> None:
        super().__init__(enableMenu=False)
        self._title, self._across, self._first = title, across, first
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
                width = 0.8 / len(series)
                left = self._first + np.arange(len(each.values)) - 0.4 + number * width
                style = {"brush": each.colour, "pen": pg.mkPen(None)}
                self.plotItem.addItem(
                    pg.BarGraphItem(x0=left, width=width, height=each.values, **style)
                )
        count = max((len(each.values) for each in series), default=0)
        self.plotItem.getAxis("bottom").setTickSpacing(levels=[(1 if count <= 10 else 5, 0)])
        self.plotItem.enableAutoRange()

    def export(self, path: Path) -> None:
        if path.suffix.lower() == ".csv":
            rows = enumerate(zip_longest(*(each.values for each in self.series)), self._first)
            header = [self._across, *(each.name for each in self.series)]
            write_table(path, [header, *([position, *values] for position, values in rows)])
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
