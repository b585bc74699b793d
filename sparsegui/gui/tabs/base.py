"""What the window needs of a tab."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.widgets.status import StatusLine


class Tab(QWidget):
    title: str
    opened = Signal(list)  # the paths that were taken in

    def __init__(self) -> None:
        super().__init__()
        self.status = StatusLine()
        self.saver = JobRunner(self)
        self.saver.failed.connect(self.status.show_error)

    def open_files(self, paths: list[Path]) -> None:
        raise NotImplementedError

    def save(self) -> None:
        raise NotImplementedError

    def shut_down(self) -> None:
        """Stop all jobs, but let a save finish."""
        runners = self.findChildren(JobRunner)
        for runner in runners:
            if runner is not self.saver:
                runner.cancel()
        for runner in runners:
            runner.shut_down()
