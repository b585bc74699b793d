"""Short ways to make labels and controls, each with a tool tip and an accessible name."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLabel,
    QListWidget,
    QMenu,
    QPushButton,
    QSizePolicy,
    QSlider,
    QWidget,
)

from sparsegui.arrays import Colour
from sparsegui.files.report import swatches
from sparsegui.gui import dialogs
from sparsegui.gui.dialogs import tip
from sparsegui.gui.widgets.icons import INK, icon

Control = TypeVar("Control", bound=QWidget)
LEAST_LIST, USUAL_LIST = 76, 150  # pixels
MOST_ROWS = 100  # that can be in sight


def named(widget: Control, name: str, help: str = "") -> Control:
    """For a control with no text of its own that a screen reader could say."""
    widget.setAccessibleName(name)
    widget.setToolTip(tip(help) if help else "")
    return widget


def with_role(widget: Control, role: str) -> Control:
    """The theme's style sheet says how each role looks."""
    if (widget.property("role") or "") != role:
        widget.setProperty("role", role)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.setStyleSheet("")  # which has the sheet applied anew
    return widget


def label(text: str = "", wrap: bool = False) -> QLabel:
    """A label that shows its text as typed, never as HTML, and that cannot widen the window."""
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setWordWrap(wrap)
    widget.setMinimumWidth(1)
    return widget


def hint(text: str = "") -> QLabel:
    """What is said beside the answer, and must not compete with it."""
    return with_role(label(text, wrap=True), "muted")


def heading(text: str) -> QLabel:
    widget = with_role(label(text), "heading")
    widget.setIndent(0)
    return widget


def headline(scale: float = 1.4, text: str = " ") -> QLabel:
    widget = label(text, wrap=True)
    font = widget.font()
    font.setWeight(QFont.Weight.DemiBold)
    font.setPointSizeF(font.pointSizeF() * scale)
    widget.setFont(font)
    return widget


def button(text: str, help: str, action: Callable[[], object], symbol: str = "") -> QPushButton:
    """`symbol` names an icon."""
    widget = QPushButton(text)
    if symbol:
        _give_symbol(widget, symbol, INK)
    widget.setToolTip(tip(help))
    widget.clicked.connect(lambda: action())
    return widget


def _give_symbol(widget: QPushButton, symbol: str, colour: str) -> None:
    widget.setIcon(icon(symbol, colour, 16, margin=2))
    widget.setIconSize(QSize(20, 16))


def symbol_only(widget: QPushButton) -> QPushButton:
    """Its text moves into its tool tip, where the icon says enough."""
    widget.setAccessibleName(widget.text())
    widget.setToolTip(f"<b>{widget.text()}</b>{widget.toolTip()}")
    widget.setText("")
    widget.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return with_role(widget, "symbol")


def prominent(widget: QPushButton, symbol: str) -> QPushButton:
    _give_symbol(widget, symbol, "white")
    return with_role(widget, "main")


def main_button(
    text: str, help: str, action: Callable[[], object], symbol: str = "play"
) -> QPushButton:
    widget = prominent(button(text, f"{help} (Ctrl+Enter)", action), symbol)
    widget.setShortcut("Ctrl+Return")
    return widget


def folder_button(text: str, help: str, take: Callable[[list[Path]], object]) -> QPushButton:
    """`help` says what folder is wanted, and is the title of the dialog too."""

    def ask() -> None:
        if folder := dialogs.ask_folder(widget, help.rstrip(".")):
            take([folder])

    return (widget := button(text, help, ask, "folder-open"))


def menu_button(text: str, help: str, actions: Mapping[str, Callable[[], object]]) -> QPushButton:
    widget = with_role(button(text, help, lambda: None), "menu")
    widget.setMenu(menu := QMenu(widget))
    for title, action in actions.items():
        menu.addAction(title, action)
    return widget


def toggle(text: str, help: str, action: Callable[[], object], symbol: str = "") -> QPushButton:
    widget = button(text, help, action, symbol)
    widget.setCheckable(True)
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


class NameLabel(QLabel):
    """A name that loses its middle where there is no room."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setMinimumWidth(1)

    def paintEvent(self, event: QPaintEvent) -> None:
        middle = Qt.TextElideMode.ElideMiddle
        text = self.fontMetrics().elidedText(self.text(), middle, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


class NameList(QListWidget):
    """Long names lose their middle, so that it never scrolls sideways."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMinimumHeight(LEAST_LIST)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def fit(self) -> None:
        """From now on it is no taller than its rows."""
        rows = sum(map(self.sizeHintForRow, range(min(self.count(), MOST_ROWS))))
        height = max(rows, self.fontMetrics().height()) + 2 * self.frameWidth() + 2
        self.setMinimumHeight(min(height, LEAST_LIST))
        self.setMaximumHeight(height)

    def sizeHint(self) -> QSize:
        return QSize(120, min(self.maximumHeight(), USUAL_LIST))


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


def draw_hint(surface: QWidget, text: str) -> None:
    """What a view says while it has nothing to show. Call it while `surface` is being painted."""
    with QPainter(surface) as painter:
        painter.setPen(surface.palette().placeholderText().color())
        centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
        painter.drawText(surface.rect().adjusted(12, 0, -12, 0), centred, text)
