"""Short ways to build layouts, buttons and labels."""

import html
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QFrame,
    QLabel,
    QPushButton,
    QScrollArea,
    QSplitter,
    QWidget,
)

Part = QWidget | tuple[QWidget, int] | None
"""A widget, a widget with its share of spare room, or None for a stretching gap."""


def row(*parts: Part, on: QWidget | None = None, margin: int = 0) -> QWidget:
    return _box(QBoxLayout.Direction.LeftToRight, parts, on or QWidget(), margin)


def column(*parts: Part, on: QWidget | None = None, margin: int = 0) -> QWidget:
    return _box(QBoxLayout.Direction.TopToBottom, parts, on or QWidget(), margin)


def _box(
    direction: QBoxLayout.Direction, parts: tuple[Part, ...], on: QWidget, margin: int
) -> QWidget:
    layout = QBoxLayout(direction, on)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(4)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, tuple):
            layout.addWidget(*part)
        else:
            layout.addWidget(part)
    return on


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidget(content)
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    return area


def label(text: str = "", wrap: bool = False) -> QLabel:
    """A label that shows its text as typed, never as HTML, and that cannot widen the window."""
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setWordWrap(wrap)
    widget.setMinimumWidth(1)
    return widget


def headline(scale: float = 1.4) -> QLabel:
    widget = label(" ", wrap=True)
    font = widget.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    widget.setFont(font)
    return widget


def button(text: str, help: str, action: Callable[[], object]) -> QPushButton:
    widget = QPushButton(text)
    widget.setToolTip(tip(help))
    widget.clicked.connect(lambda: action())
    return widget


def toggle(text: str, help: str, action: Callable[[], object]) -> QPushButton:
    widget = button(text, help, action)
    widget.setCheckable(True)
    return widget


def check_box(text: str, help: str, checked: bool, action: Callable[[bool], object]) -> QCheckBox:
    widget = QCheckBox(text)
    widget.setToolTip(tip(help))
    widget.setChecked(checked)
    widget.toggled.connect(action)
    return widget


def splitter(*parts: tuple[QWidget, int]) -> QSplitter:
    """Side by side, starting with these shares of the width."""
    whole = QSplitter()
    whole.setChildrenCollapsible(False)
    for number, (part, share) in enumerate(parts):
        whole.addWidget(part)
        whole.setStretchFactor(number, share)
    whole.setSizes([1000 * share for _, share in parts])
    return whole


def small_buttons(*buttons: QPushButton) -> QWidget:
    """A row of buttons that may shrink to their text."""
    for each in buttons:
        each.setMinimumWidth(each.fontMetrics().horizontalAdvance(each.text()) + 14)
    return row(*buttons)


def swatch(colour: tuple[int, int, int]) -> QIcon:
    square = QPixmap(12, 12)
    square.fill(Qt.GlobalColor.white)  # a rim, for when the row is selected
    with QPainter(square) as painter:
        painter.fillRect(1, 1, 10, 10, QColor(*colour))
    icon = QIcon(square)
    icon.addPixmap(square, QIcon.Mode.Selected)
    return icon


def tip(text: str) -> str:
    """A tool tip that wraps and shows its text as typed."""
    return f"<p>{html.escape(text)}</p>"
