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
    QToolButton,
    QWidget,
)

from sparsegui.gui.widgets.controls import with_role
from sparsegui.gui.widgets.icons import icon
from sparsegui.gui.widgets.key_pointer import FocusRing

GAP, MARGIN = 6, 10  # pixels between widgets, and around a panel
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
    layout.setSpacing(GAP)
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
    content.setAutoFillBackground(False)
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


def splitter(*parts: tuple[QWidget, int], upright: bool = False) -> QSplitter:
    """Side by side, or `upright` one above the other, starting with these shares of the room."""
    whole = QSplitter(Qt.Orientation.Vertical if upright else Qt.Orientation.Horizontal)
    whole.setChildrenCollapsible(False)
    whole.setHandleWidth(MARGIN)
    for number, (part, share) in enumerate(parts):
        whole.addWidget(part)
        whole.setStretchFactor(number, share)
    whole.setSizes([1000 * share for _, share in parts])
    return whole


def small_buttons(*buttons: QPushButton) -> QWidget:
    """A row of buttons with little room around their text."""
    for each in buttons:
        with_role(each, each.property("role") or "small")
    return row(*buttons)


def fold(title: str, content: QWidget) -> QWidget:
    """Shows only its title until that is clicked."""

    def show(opened: bool) -> None:
        content.setVisible(opened)
        head.setIcon(icon("chevron-down" if opened else "chevron-right"))

    head = with_role(QToolButton(), "fold")
    head.setText(title)
    head.setCheckable(True)
    head.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    head.toggled.connect(show)
    show(False)
    return column(head, content)
