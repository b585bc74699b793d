"""Waiting for the window's jobs."""

import time
from itertools import pairwise

from PySide6.QtCore import QEventLoop, QTimer

from sparsegui.gui.jobs import JobRunner


def longest_pause(bench):
    """Waits for the jobs, and gives the most seconds for which the window could not answer."""
    loop, timer, beats = QEventLoop(), QTimer(interval=10), [time.perf_counter()]
    runners = bench.findChildren(JobRunner)

    def beat():
        beats.append(time.perf_counter())
        if not any(runner.busy for runner in runners):
            loop.quit()

    timer.timeout.connect(beat)
    timer.start()
    loop.exec()
    timer.stop()
    return max(later - earlier for earlier, later in pairwise(beats))
