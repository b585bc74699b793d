"""The line that says that work was made for another picture than the one in its file."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from sparsegui.gui.widgets.controls import button, label
from sparsegui.gui.widgets.layout import row
from sparsegui.gui.widgets.status import ERROR_STYLE


class HeldBack(QWidget):
    def __init__(self, work: str, use: Callable[[], object]) -> None:
        super().__init__()
        self._work, self.message = work, label(wrap=True)
        self.button = button("Use anyway", f"Apply your {work} to the picture as it is now.", use)
        row((self.message, 1), self.button, on=self)
        self.hide()

    def show_for(self, name: str | None) -> None:
        self.message.setText(
            f"{name} has changed since your {self._work}. They are kept, but not applied."
        )
        self.message.setStyleSheet(ERROR_STYLE if name else "")
        self.setVisible(bool(name))
