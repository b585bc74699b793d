"""Short ways to build layouts, buttons and labels."""

import html
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QLabel, QPushButton, QScrollArea, QWidget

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


def button(text: str, help: str, action: Callable[[], object]) -> QPushButton:
    widget = QPushButton(text)
    widget.setToolTip(tip(help))
    widget.clicked.connect(lambda: action())
    return widget


def tip(text: str) -> str:
    """A tool tip that wraps and shows its text as typed."""
    return f"<p>{html.escape(text)}</p>"
