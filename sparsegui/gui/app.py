"""Starts the window."""

import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from sparsegui.bundled import resource
from sparsegui.errors import InputError
from sparsegui.gui.window import MainWindow
from sparsegui.log import LOG, explain, system

SCREEN_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


class Application(QApplication):
    """macOS hands over a double-clicked file as an event, not as an argument."""

    file_opened = Signal(Path)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.file_opened.emit(Path(event.file()))
        return super().event(event)


def run(files: Sequence[Path]) -> int:
    if sys.platform == "linux" and not any(map(os.environ.get, SCREEN_VARIABLES)):
        raise InputError("there is no screen to open the window on; see `sparsegui --help`.")
    application = Application(sys.argv[:1])
    application.setOrganizationName("sparsegui")
    application.setApplicationName("sparsegui")
    application.setDesktopFileName("sparsegui")
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(resource("icon.svg"))))
    # Left to Python, a job's thread could be the one to collect a widget, which crashes Qt.
    collector = GarbageCollector()
    LOG.info("Started %s", system())
    window = MainWindow()
    application.file_opened.connect(lambda path: window.open_files([path]))

    def show_fault(_: object, error: BaseException, __: object) -> None:
        text = explain(error)  # which logs it, even if building the tab is what failed
        window.tab.status.show_error(text)

    sys.excepthook = show_fault
    signal.signal(signal.SIGINT, lambda *_: window.close())
    window.show()

    def begin() -> None:
        window.warm_up()
        window.projects.offer_recovery()
        if len(files) > 1:
            window.bench.go_to("fusion")
        if files:
            window.open_files(list(files))

    window.painted.connect(begin, Qt.ConnectionType.QueuedConnection)
    exit_code = application.exec()
    collector.timer.stop()
    return exit_code
