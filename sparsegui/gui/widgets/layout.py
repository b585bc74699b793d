"""Short ways to arrange widgets."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QPushButton,
    QScrollArea,
    QSplitter,
    QTabWidget,
    QWidget,
)

from sparsegui.gui.widgets.key_pointer import FocusRing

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


def scrolling(content: QWidget, name: str = "") -> QScrollArea:
    """Name one that has no controls in it: the keyboard then stops at it, to scroll."""
    area = QScrollArea(widgetResizable=True)
    area.setAccessibleName(name)
    area.setWidget(content)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    if name:
        FocusRing(area)
    return area


class Pages(QTabWidget):
    """Ways to look at one result, by their titles."""

    def __init__(self, pages: Mapping[str, QWidget] | None = None) -> None:
        super().__init__(documentMode=True, usesScrollButtons=False)
        self.tabBar().setAccessibleName("Pages")
        for title, page in (pages or {}).items():
            self.addTab(page, title)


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
