"""What an empty tab shows."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton

from sparsegui.gui.widgets.controls import label
from sparsegui.gui.widgets.layout import column, row


class Welcome(QFrame):
    def __init__(self, headline: str, explanation: str, *buttons: QPushButton) -> None:
        super().__init__()
        self.setStyleSheet("Welcome { border: 2px dashed palette(mid); border-radius: 10px }")
        title, text = label(headline, wrap=True), label(explanation, wrap=True)
        font = title.font()
        font.setPointSizeF(font.pointSizeF() * 1.8)
        title.setFont(font)
        for each in (title, text):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
            each.setMargin(6)
        column(None, title, text, row(None, *buttons, None), None, on=self, margin=20)
