"""What every plot has: it follows the theme, and a right click exports it."""

from functools import partial
from pathlib import Path

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QEvent, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QPainter
from PySide6.QtSvg import QSvgGenerator

from sparsegui.files.provenance import write_export
from sparsegui.files.tables import save_table
from sparsegui.gui import dialogs
from sparsegui.gui.exports import export_from
from sparsegui.gui.widgets.key_pointer import FocusRing
from sparsegui.tables import Table

FORMATS = {"png": "Picture (*.png)", "svg": "Drawing (*.svg)", **dialogs.TABLE_FORMATS}


class Plot(pg.PlotWidget):
    def __init__(self, title: str) -> None:
        super().__init__(enableMenu=False)
        self._title, self.numbers = title, Table([], [])  # what an export as CSV holds
        self.setAccessibleName(title)
        self.setMinimumSize(120, 90)
        self.setAcceptDrops(False)  # they are the window's
        self.plotItem.setMouseEnabled(False, False)
        self.plotItem.hideButtons()
        self.plotItem.getAxis("bottom").enableAutoSIPrefix(False)
        export = QAction("Export as a picture or a table…", self)
        export.triggered.connect(self._ask_and_export)
        self.addAction(export)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._follow_palette()
        FocusRing(self)  # the Menu key then exports it

    def export(self, path: Path) -> None:
        if path.suffix.lower()[1:] in dialogs.TABLE_FORMATS:
            export_from(self, path, partial(save_table, self.numbers))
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
        content = bytes(buffer.data().data())
        export_from(self, path, lambda at, provenance: write_export(at, content, provenance))

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and "_title" in vars(self):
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
