"""Times one job in Python or in the window, on each input in turn, and prints that as JSON."""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.clock import clock, forget_descriptions
from benchmarks.doors.table import JOBS, RESTART
from sparsegui.cli.process import tune


def in_python(job, inputs):
    for paths in inputs:
        forget_descriptions()
        start = clock()
        job.python(paths)
        yield clock(start)


def in_the_window(job, inputs):
    """From the opening of the files until the result is drawn. The engine is not warmed up."""
    tune()
    from PySide6.QtWidgets import QApplication

    from benchmarks.waiting import longest_pause
    from sparsegui.gui.jobs import JobRunner
    from sparsegui.gui.window import MainWindow

    application, failures = QApplication([]), []
    for paths in inputs:
        forget_descriptions()
        window = MainWindow()
        window.resize(1280, 720)
        window.show()
        tab = window.bench.go_to(job.tab)
        for runner in tab.findChildren(JobRunner):
            runner.failed.connect(failures.append)
        application.processEvents()
        with tempfile.TemporaryDirectory() as output:
            if job.tab == "batch":
                tab.choices.output.choose(Path(output))
            start = clock()
            for signal in job.window(tab, paths):
                longest_pause(window.bench)
                start = clock() if signal is RESTART else start
            window.repaint()
            yield clock(start)
        assert not failures, failures
        window.bench.shut_down()
        window.hide()


DOORS = {"python": in_python, "window": in_the_window}

if __name__ == "__main__":
    door, name, inputs = sys.argv[1:]
    inputs = [[*map(Path, each)] for each in json.loads(inputs)]
    print(json.dumps([*DOORS[door](JOBS[name], inputs)]))
