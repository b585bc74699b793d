"""What every plot has: it follows the theme, and a right click exports it."""

from functools import partial
from pathlib import Path

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QEvent, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtSvg import QSvgGenerator

from sparsegui.files.provenance import write_export
from sparsegui.files.tables import save_table
from sparsegui.gui import dialogs
from sparsegui.gui.exports import export_from
from sparsegui.gui.widgets.controls import draw_hint
from sparsegui.gui.widgets.key_pointer import FocusRing
from sparsegui.tables import Table

FORMATS = {"png": "Picture (*.png)", "svg": "Drawing (*.svg)", **dialogs.TABLE_FORMATS}
LOW = 125  # pixels


class Plot(pg.PlotWidget):
    """While it has no `numbers`, it shows its title and no axes."""

    def __init__(self, title: str) -> None:
        super().__init__(enableMenu=False)
        self._title, self.numbers = title, Table([], [])
        self.setAccessibleName(title)
        self.setMinimumSize(112, 100)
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

    @property
    def numbers(self) -> Table:
        """What an export as CSV holds."""
        return self._numbers

    @numbers.setter
    def numbers(self, numbers: Table) -> None:
        self._numbers = numbers
        self.plotItem.setVisible(len(numbers.rows) > 0)
        self._fit_label()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.plotItem.isVisible():
            draw_hint(self.viewport(), self._title)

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

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        """A low plot has no room for the name of its axis."""
        super().resizeEvent(event)
        if "_title" in vars(self):
            self._fit_label()

    def _fit_label(self) -> None:
        axis = self.plotItem.getAxis("bottom")
        if (wanted := bool(axis.labelText) and self.height() > LOW) != axis.label.isVisibleTo(axis):
            axis.showLabel(wanted)

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and "_title" in vars(self):
            self._follow_palette()

    def _follow_palette(self) -> None:
        ink = self.palette().text().color()
        self.setBackground(self.palette().base().color())
        self.plotItem.setTitle(
            self._title, color=ink, size=f"{0.9 * self.font().pointSizeF():.1f}pt"
        )
        (small := self.font()).setPointSizeF(0.85 * self.font().pointSizeF())
        for side in ("left", "bottom"):
            self.plotItem.getAxis(side).setPen(self.palette().mid().color())
            self.plotItem.getAxis(side).setTextPen(self.palette().placeholderText().color())
            self.plotItem.getAxis(side).setStyle(maxTickLevel=1, tickFont=small)

    def _ask_and_export(self) -> None:
        if path := dialogs.ask_save_path(
            self, "Export the chart", f"{self._title.partition(':')[0]}.png", FORMATS
        ):
            self.export(path)
