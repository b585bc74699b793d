"""A button that asks for a file or folder, beside the name of the one chosen."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sparsegui.gui.dialogs import tip
from sparsegui.gui.widgets.controls import NameLabel, button, symbol_only
from sparsegui.gui.widgets.layout import row


class PathChoice(QWidget):
    changed = Signal()

    def __init__(
        self, title: str, help: str, ask: Callable[[], Path | None], nothing: str = "None"
    ) -> None:
        super().__init__()
        self.path: Path | None = None
        self._name, self._ask, self._nothing = NameLabel(), ask, nothing
        self.button = button(f"{title}…", help, self._choose_another)
        self._forget = symbol_only(
            button(f"No {title.lower()}", "Choose none.", lambda: self.choose(None), "x")
        )
        row(self.button, (self._name, 1), self._forget, on=self)
        self.choose(None)

    def choose(self, path: Path | None) -> None:
        self.path = path
        self._name.setText(path.name if path else self._nothing)
        self._name.setToolTip(tip(str(path)) if path else "")
        self._forget.setVisible(path is not None)
        self.changed.emit()

    def _choose_another(self) -> None:
        if path := self._ask():
            self.choose(path)


def line_up(choices: Sequence[PathChoice]) -> None:
    width = max(each.button.sizeHint().width() for each in choices)
    for each in choices:
        each.button.setMinimumWidth(width)
