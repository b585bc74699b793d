"""The lines where a tab says what it is doing, what it did, and what went wrong."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from sparsegui.errors import InputError
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.widgets.controls import button, label, with_role
from sparsegui.gui.widgets.layout import row


class StatusLine(QWidget):
    cancelled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._runners: list[JobRunner] = []
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.message.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.bar = QProgressBar()
        self.bar.setFixedSize(240, self.fontMetrics().height() + 6)
        self.cancel_button = button("Cancel", "Stop the work in progress (Esc).", self.cancel)
        self.cancel_button.setShortcut(Qt.Key.Key_Escape)
        row((self.message, 1), self.bar, self.cancel_button, on=self)
        self._show_busy()

    def watch(self, *runners: JobRunner) -> None:
        """Show their progress and errors, and let the user cancel them."""
        self._runners += runners
        for runner in runners:
            runner.busy_changed.connect(self._show_busy)
            runner.progressed.connect(self._show_progress)
            runner.failed.connect(self.show_error)

    def watch_job(self, runner: JobRunner) -> None:
        """As `watch`, but only until the job that it has now ends."""

        def forget() -> None:
            runner.busy_changed.disconnect(forget)
            runner.progressed.disconnect(self._show_progress)
            self._runners.remove(runner)
            self._show_busy()

        self._runners.append(runner)
        runner.busy_changed.connect(forget)
        runner.progressed.connect(self._show_progress)
        self._show_busy()

    def show_note(self, text: str) -> None:
        with_role(self.message, "")
        self.message.setText(text)

    def show_error(self, text: str) -> None:
        with_role(self.message, "error")
        self.message.setText(text)

    def report(self, note: str, left_out: Sequence[str]) -> None:
        if left_out:
            self.show_error(f"{note} Left out {first_of(left_out, 'were left out')}".strip())
        else:
            self.show_note(note)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Bad input in the block is shown here."""
        try:
            yield
        except InputError as error:
            self.show_error(str(error))

    def cancel(self) -> None:
        self.show_note("Cancelled.")
        for runner in [runner for runner in self._runners if runner.busy]:
            runner.cancel()
        self.cancelled.emit()

    def _show_busy(self) -> None:
        busy = any(runner.busy for runner in self._runners)
        self.bar.setRange(0, 0)
        self.bar.setVisible(busy)
        self.cancel_button.setVisible(busy)

    def _show_progress(self, fraction: float, message: str) -> None:
        self.bar.setRange(0, 100)
        self.bar.setValue(round(100 * fraction))
        self.bar.setFormat(f"{message} %p%")


def first_of(problems: Sequence[str], fate: str, shown: int = 1) -> str:
    """The first problems in full, and how many more there are."""
    more = [f"{len(problems) - shown} more {fate}."] if problems[shown:] else []
    return " ".join([*problems[:shown], *more])


GIVE_UP = "{} held another picture before. Give up the {} that you made for that one?"


class HeldBack(QWidget):
    def __init__(self, work: str, use: Callable[[], object]) -> None:
        super().__init__()
        self._work, self.message = work, with_role(label(wrap=True), "error")
        self.button = button("Use anyway", f"Apply your {work} to the picture as it is now.", use)
        row((self.message, 1), self.button, on=self)
        self.hide()

    def show_for(self, name: str | None) -> None:
        self.message.setText(
            f"{name} has changed since your {self._work}. They are kept, but not applied."
        )
        self.setVisible(bool(name))
