"""How quickly the window shows, and how smoothly it moves 24 MP: python -m benchmarks.start_up

Start-up is timed from the start of the process to the end of its first paint, with bytecode cached
and a fresh profile, against a bare PySide6 and pyqtgraph window. Frames are timed in the Fusion tab
on a 16-bit colour pair, against the small sample. It needs a screen, or QT_QPA_PLATFORM=offscreen.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication

from benchmarks.scale import make_images
from benchmarks.waiting import longest_pause
from sparsegui.gui.tabs.bench import Bench
from sparsegui.gui.tabs.fusion.tab import SAMPLE

REPEATS = 15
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


def start_up() -> None:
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


def frame_times(bench: Bench) -> list[float]:
    """Zooms from the whole picture to a hundredth of its width, and pans at each step."""
    link, times = bench["fusion"].link, []
    link.fit()
    for _ in range(25):
        link.zoom(100 ** (1 / 25))
        for way in (1, 1, -1, -1):
            start = time.perf_counter()
            link.show(link.shown.translated(QPointF(way, way) * link.shown.width() / 50))
            for _ in range(2):  # the scenes tell their views, which then paint
                QApplication.processEvents()
            times.append(time.perf_counter() - start)
    return times


def smoothness() -> None:
    QApplication([]).setStyle("Fusion")
    with tempfile.TemporaryDirectory() as name:
        make_images(name)
        large = [Path(name, "near.tif"), Path(name, "far.tif")]
        bench, medians = Bench(Path(name)), []
        bench.resize(1280, 720)
        bench.show()
        for title, paths in (("sample", SAMPLE), ("24 MP", large)):
            bench["fusion"].images.add(paths, replace=True, then=bench["fusion"].fuse)
            pause = longest_pause(bench)
            assert bench["fusion"].fused, bench["fusion"].status.message.text()
            typical, slow = np.percentile(frame_times(bench), (50, 95)) * 1e3
            medians.append(typical)
            print(
                f"{title}: a frame takes {typical:.1f} ms (95th percentile {slow:.1f}); "
                f"longest pause while opening and fusing {pause * 1e3:.0f} ms"
            )
        bench.shut_down()
    print(f"{medians[1] / medians[0]:.2f} times the sample's frame time")


if __name__ == "__main__":
    start_up()
    smoothness()
