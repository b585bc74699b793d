"""Qt for the command line, which may have no screen."""

import sys

from PySide6.QtWidgets import QApplication


def start_qt() -> None:
    if not QApplication.instance():
        QApplication(["sparsegui", *["-platform", "offscreen"] * (sys.platform == "linux")])
