"""The window's start-up against a bare PySide6 and pyqtgraph one: python -m benchmarks.start_up

Each is timed from the start of its process to the end of its first paint, with its bytecode cached
and a fresh profile. It needs a screen, or QT_QPA_PLATFORM=offscreen.
"""

import os
import subprocess
import sys
import tempfile
import time
from statistics import median

REPEATS = 11
STOP_AT_FIRST_PAINT = """
import os
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication, QMainWindow

def stop():
    print("painted", flush=True)
    os._exit(0)

class Watch(QObject):
    def eventFilter(self, surface, event):
        if event.type() == QEvent.Type.Expose and surface.isExposed():
            surface.event(event)  # which paints all of it
            stop()
        return False

def show(window, plain=QMainWindow.show):
    plain(window)
    window.windowHandle().installEventFilter(Watch(window))

QMainWindow.show = show
"""
PROGRAMS = {
    "bare": """
import pyqtgraph
application, window = QApplication([]), QMainWindow()
window.setCentralWidget(pyqtgraph.PlotWidget())
window.show()
application.exec()
""",
    "sparsegui": "from sparsegui.cli import main; main([])",
}


def seconds_to_paint(program: str, environment: dict[str, str]) -> float:
    words = [sys.executable, "-c", STOP_AT_FIRST_PAINT + program]
    start = time.perf_counter()
    with subprocess.Popen(words, env=environment, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "painted\n"
        return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        homes = [f"XDG_{kind}_HOME" for kind in ("CONFIG", "DATA", "STATE", "CACHE")]
        environment = os.environ | dict.fromkeys([*homes, "PYTHONPYCACHEPREFIX", "TMPDIR"], folder)
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        # In turns, so that a busy machine slows both alike. The first round fills the caches.
        rounds = [
            [seconds_to_paint(program, environment) for program in PROGRAMS.values()]
            for _ in range(1 + REPEATS)
        ][1:]
    for name, times in zip(PROGRAMS, zip(*rounds, strict=True), strict=True):
        print(f"{name}: median {median(times) * 1e3:.0f} ms, least {min(times) * 1e3:.0f} ms")
    print(f"{median(ours / bare for bare, ours in rounds):.2f} times the bare window's start-up")


if __name__ == "__main__":
    main()
