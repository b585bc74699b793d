"""The button in a picture's corner that opens the Display panel."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QWidget

from sparsegui.gui.widgets.controls import named
from sparsegui.gui.widgets.legends import PLATE
from sparsegui.imaging.colours import DISTINCT

SIDE = 24
HELP = "Brightness, channels and palette (Ctrl+D). It is orange while you have changed them."


class DisplayButton(QAbstractButton):
    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        named(self, "Display", HELP)
        self._changed = False
        self.setFixedSize(SIDE, SIDE)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.hide()

    def mark(self, changed: bool) -> None:
        self._changed = changed
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        ink, disc = QColor(*DISTINCT[0]) if self._changed else QColor("white"), QRectF(5, 5, 14, 14)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), PLATE)
            painter.setPen(ink)
            painter.drawEllipse(disc)
            painter.setBrush(ink)
            painter.drawPie(disc, 90 * 16, 180 * 16)
