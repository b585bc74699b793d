"""Starts the window."""

import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from sparsegui.bundled import resource
from sparsegui.errors import InputError
from sparsegui.gui.jobs import explain
from sparsegui.gui.window import MainWindow

SCREEN_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def run(files: Sequence[Path]) -> int:
    if sys.platform == "linux" and not any(map(os.environ.get, SCREEN_VARIABLES)):
        raise InputError("there is no screen to open the window on; see `sparsegui --help`.")
    from pyqtgraph.util.garbage_collector import GarbageCollector  # after Qt, which it then adopts

    application = QApplication(sys.argv[:1])
    application.setOrganizationName("sparsegui")
    application.setApplicationName("sparsegui")
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(resource("icon.svg"))))
    # Left to Python, a job's thread could be the one to collect a widget, which crashes Qt.
    collector = GarbageCollector()
    window = MainWindow()
    sys.excepthook = lambda _, error, __: window.tab.status.show_error(explain(error))
    signal.signal(signal.SIGINT, lambda *_: window.close())
    window.show()
    if files:
        window.open_files(list(files))
    window.warm_up()
    exit_code = application.exec()
    collector.timer.stop()
    return exit_code
