"""What an empty tab shows."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QPushButton, QWidget

from sparsegui.gui.widgets.controls import headline, label
from sparsegui.gui.widgets.layout import column, row


class Welcome(QWidget):
    def __init__(self, heading: str, explanation: str, *buttons: QPushButton) -> None:
        super().__init__()
        title, text = headline(1.8), label(explanation, wrap=True)
        title.setText(heading)
        for each in (title, text):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
            each.setMargin(6)
        column(None, title, text, row(None, *buttons, None), None, on=self, margin=20)

    def paintEvent(self, event: QPaintEvent) -> None:
        """A style sheet's border would stop the text following a change of theme."""
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(self.palette().placeholderText(), 1.5, Qt.PenStyle.DashLine))
            painter.drawRoundedRect(self.rect().adjusted(1, 1, -1, -1), 10, 10)
