"""Says what each colour means."""

import html
from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from sparsegui.gui.colours import Colour


class Legend(QLabel):
    def __init__(self) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setMinimumWidth(1)

    def show_entries(self, entries: Iterable[tuple[str, Colour]]) -> None:
        swatch = '<span style="color: rgb{}">■</span>&nbsp;{}'
        self.setText(" &nbsp;".join(swatch.format(rgb, html.escape(name)) for name, rgb in entries))
