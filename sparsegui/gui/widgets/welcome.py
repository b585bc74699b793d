"""What an empty tab or step shows."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from sparsegui.gui.widgets.controls import headline, hint, prominent
from sparsegui.gui.widgets.icons import icon
from sparsegui.gui.widgets.layout import MARGIN, column, row

SYMBOL_SIDE, LINE = 56, 90  # pixels, and characters


class Welcome(QWidget):
    """The first of the `buttons` stands out."""

    def __init__(self, title: str, explanation: str, *buttons: QPushButton) -> None:
        super().__init__()
        symbol, text = QLabel(), hint(explanation)
        symbol.setPixmap(icon("image-plus", side=SYMBOL_SIDE).pixmap(SYMBOL_SIDE))
        text.setMaximumWidth(self.fontMetrics().averageCharWidth() * LINE)
        words = symbol, headline(1.7, title), text
        for each in words:
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
            each.setMargin(4)
        prominent(buttons[0], "folder-open")
        for button in buttons:
            button.setMinimumHeight(self.fontMetrics().height() + 18)
        parts = *words[:2], row(None, (text, 100), None), row(None, *buttons, None, margin=MARGIN)
        column(None, *parts, None, on=self, margin=MARGIN)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(self.palette().mid(), 1.5, Qt.PenStyle.DashLine))
            painter.drawRoundedRect(self.rect().adjusted(1, 1, -1, -1), 12, 12)
