"""Work that the user must wait for, since the window may not change meanwhile."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from sparsegui.gui import dialogs
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.widgets.controls import button, label
from sparsegui.gui.widgets.layout import column, row
from sparsegui.progress import Progress

Result = TypeVar("Result")


def wait_for(parent: QWidget, title: str, job: Callable[[Progress], Result]) -> Result | None:
    """None if it was cancelled, or if it failed, which the user is then told."""
    dialog, bar = QDialog(parent), QProgressBar(maximum=0)
    dialog.setWindowTitle("sparsegui")
    dialog.setMinimumWidth(320)
    cancel = button("Cancel", "Stop this.", dialog.reject)
    cancel.setAutoDefault(False)
    column(label(f"{title}…"), bar, row(None, cancel), on=dialog, margin=12)
    runner, results, failures = JobRunner(dialog), list[Result](), list[str]()

    def show(fraction: float, _: str) -> None:
        bar.setRange(0, 100 * bool(fraction))
        bar.setValue(round(100 * fraction))

    runner.progressed.connect(show)
    runner.failed.connect(lambda why: failures.append(why))
    runner.run(job, results.append)
    runner.busy_changed.connect(dialog.accept)
    dialog.exec()
    runner.cancel()
    runner.shut_down()
    dialog.deleteLater()
    if failures:
        dialogs.tell(parent, failures[0])
    return results[0] if results else None
