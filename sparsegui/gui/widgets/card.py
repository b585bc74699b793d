"""A large button with a title and a sentence that wraps."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QLabel, QPushButton, QSizePolicy, QWidget

from sparsegui.gui.widgets.controls import headline, hint, with_role
from sparsegui.gui.widgets.icons import icon
from sparsegui.gui.widgets.layout import MARGIN, column, row

SYMBOL_SIDE = 26


class Card(QPushButton):
    """What is `below` the sentence can be clicked by itself."""

    def __init__(
        self, title: str, about: str, symbol: str, action: Callable[[], object], *below: QWidget
    ) -> None:
        super().__init__()
        with_role(self, "card")
        self.setAccessibleName(title)
        self.setAccessibleDescription(about)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.clicked.connect(lambda: action())
        (picture := QLabel()).setPixmap(icon(symbol, side=SYMBOL_SIDE).pixmap(SYMBOL_SIDE))
        picture.setAlignment(Qt.AlignmentFlag.AlignTop)
        picture.setContentsMargins(0, 0, 4, 0)
        words = column(headline(1.05, title), hint(about), None, *below)
        row(picture, (words, 1), on=self, margin=MARGIN)

    def sizeHint(self) -> QSize:
        return QWidget.sizeHint(self)  # a button's own ignores its layout

    def minimumSizeHint(self) -> QSize:
        return QWidget.minimumSizeHint(self)
