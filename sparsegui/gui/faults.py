"""The dialog for a fault of sparsegui's own, with details to copy into a report."""

import logging

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit, QWidget

from sparsegui.gui.widgets.controls import button, label
from sparsegui.gui.widgets.layout import column, row
from sparsegui.log import LOG, log_path

ADVICE = "Something went wrong inside sparsegui. Your work is still there, and you can save it."
MOST_LINES = 2000


class FaultDialog(QDialog):
    """Shows itself when a fault is logged on any thread, until `stop`. It blocks nothing."""

    _logged = Signal(str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("sparsegui: an error")
        self.details = QPlainTextEdit(
            readOnly=True, tabChangesFocus=True, maximumBlockCount=MOST_LINES
        )
        self.details.setAccessibleName("Details")
        self.details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.copy_button = button("Copy details", "Put the details on the clipboard.", self._copy)
        foot = row(self.copy_button, None, button("Close", "Go back to the work.", self.accept))
        where = label(f"They are also in {log_path()}", wrap=True)
        column(label(ADVICE, wrap=True), (self.details, 1), where, foot, on=self, margin=10)
        self.resize(680, 400)
        self._logged.connect(self._add, Qt.ConnectionType.QueuedConnection)
        self.finished.connect(self.details.clear)
        self._handler = logging.Handler(logging.ERROR)
        self._handler.emit = lambda record: self._logged.emit(self._handler.format(record))  # type: ignore[method-assign]
        LOG.addHandler(self._handler)

    def stop(self) -> None:
        LOG.removeHandler(self._handler)

    def _add(self, text: str) -> None:
        self.details.appendPlainText(text)
        self.show()

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.details.toPlainText())
