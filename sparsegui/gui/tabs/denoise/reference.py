"""Choosing a clean image to score results against."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sparsegui.gui import dialogs
from sparsegui.gui.widgets.layout import button, label, row


class ReferenceChoice(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.path: Path | None = None
        self._name = label()
        choose = button("Reference…", "A clean copy of the image, for PSNR and SSIM.", self._ask)
        self._forget = button("×", "Use no reference.", lambda: self.choose(None))
        self._forget.setAccessibleName("No reference")
        self._forget.setFixedWidth(self._forget.sizeHint().height())
        row(choose, (self._name, 1), self._forget, on=self)
        self.choose(None)

    def choose(self, path: Path | None) -> None:
        self.path = path
        self._name.setText(path.name if path else "None")
        self._forget.setVisible(path is not None)
        self.changed.emit()

    def _ask(self) -> None:
        if paths := dialogs.ask_images(self):
            self.choose(paths[0])
