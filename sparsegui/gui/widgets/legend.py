"""Says what each colour means."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from sparsegui.arrays import Colour
from sparsegui.files.report import swatches


class Legend(QLabel):
    def __init__(self) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setMinimumWidth(1)

    def show_entries(self, entries: Iterable[tuple[str, Colour]]) -> None:
        self.setText(swatches(entries))
