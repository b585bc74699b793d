"""Short ways to make labels and controls, each with a tool tip and an accessible name."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLabel,
    QListWidget,
    QMenu,
    QPushButton,
    QSlider,
    QWidget,
)

from sparsegui.arrays import Colour
from sparsegui.files.report import swatches
from sparsegui.gui import dialogs
from sparsegui.gui.dialogs import tip

Control = TypeVar("Control", bound=QWidget)


def named(widget: Control, name: str, help: str = "") -> Control:
    """For a control with no text of its own that a screen reader could say."""
    widget.setAccessibleName(name)
    widget.setToolTip(tip(help) if help else "")
    return widget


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


def folder_button(text: str, help: str, take: Callable[[list[Path]], object]) -> QPushButton:
    """`help` says what folder is wanted, and is the title of the dialog too."""

    def ask() -> None:
        if folder := dialogs.ask_folder(widget, help.rstrip(".")):
            take([folder])

    return (widget := button(text, help, ask))


def menu_button(text: str, help: str, actions: Mapping[str, Callable[[], object]]) -> QPushButton:
    widget = button(text, help, lambda: None)
    widget.setMenu(menu := QMenu(widget))
    for title, action in actions.items():
        menu.addAction(title, action)
    return widget


def toggle(text: str, help: str, action: Callable[[], object]) -> QPushButton:
    widget = button(text, help, action)

    def embolden(on: bool) -> None:  # in a dark theme, a pressed button looks much like the rest
        font = widget.font()
        font.setBold(on)
        widget.setFont(font)

    widget.setCheckable(True)
    widget.toggled.connect(embolden)
    return widget


def check_box(text: str, help: str, checked: bool, action: Callable[[bool], object]) -> QCheckBox:
    widget = QCheckBox(text)
    widget.setToolTip(tip(help))
    widget.setChecked(checked)
    widget.toggled.connect(action)
    return widget


def drop_down(name: str, help: str = "", titles: Mapping[Any, str] | None = None) -> QComboBox:
    """`titles` are by each choice's data. Without any, what is added later cannot widen it."""
    box = named(QComboBox(), name, help)
    for data, title in (titles or {}).items():
        box.addItem(title, data)
    if titles is None:
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return box


def slider(name: str, help: str = "", least: int = 0, most: int = 0) -> QSlider:
    widget = named(QSlider(Qt.Orientation.Horizontal), name, help)
    widget.setRange(least, most)
    return widget


class NameList(QListWidget):
    """Long names lose their middle, so that it never scrolls sideways."""

    def __init__(self, name: str, least_height: int = 60) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMinimumHeight(least_height)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)


def swatch(colour: tuple[int, int, int]) -> QIcon:
    square = QPixmap(12, 12)
    square.fill(Qt.GlobalColor.white)  # a rim, for when the row is selected
    with QPainter(square) as painter:
        painter.fillRect(1, 1, 10, 10, QColor(*colour))
    icon = QIcon(square)
    icon.addPixmap(square, QIcon.Mode.Selected)
    return icon


class Legend(QLabel):
    def __init__(self) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setMinimumWidth(1)

    def show_entries(self, entries: Iterable[tuple[str, Colour]]) -> None:
        self.setText(swatches(entries))
