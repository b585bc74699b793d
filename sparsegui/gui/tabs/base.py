"""What the window needs of a tab, and the arrangement that all tabs share."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QSplitter, QStackedWidget, QWidget

from sparsegui.errors import InputError
from sparsegui.files.provenance import Provenance
from sparsegui.gui import dialogs
from sparsegui.gui.exports import Write
from sparsegui.gui.forms import Chosen, SettingsForm
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.widgets.controls import button
from sparsegui.gui.widgets.image_list import ImageList
from sparsegui.gui.widgets.layout import column, scrolling
from sparsegui.gui.widgets.status import StatusLine

SIDE_WIDTH = 40  # characters


class Tab(QWidget):
    opened = Signal(list)  # the paths that were taken in
    inspection_asked = Signal(object, object)  # a shelf `Entry`, and a frame to try it on

    def __init__(self) -> None:
        super().__init__()
        self.status = StatusLine()
        self.saver = JobRunner(self)
        self.saver.failed.connect(self.status.show_error)
        self._middle = QStackedWidget()

    def open_files(self, paths: list[Path]) -> None:
        raise NotImplementedError

    def save(self) -> None:
        raise NotImplementedError

    def unsaved(self) -> list[str]:
        """What was made by hand and is in no file of its own, in words."""
        return []

    def running(self) -> list[str]:
        """Work that closing would break off, in words."""
        return []

    def state(self) -> Any:
        """For the project. Quick, and equal to the last one unless something has changed."""
        raise NotImplementedError

    def restore(self, state: Any) -> None:
        """Called once, on a new tab."""
        raise NotImplementedError

    def provenance(self) -> Callable[[], Provenance]:
        """For a job to call: what made the charts and tables that are on show now."""
        raise NotImplementedError

    def export_shown(self, path: Path, write: Write) -> None:
        provenance = self.provenance()

        def job() -> None:
            write(path, provenance())

        self.write(path, job)

    def shut_down(self) -> None:
        """Stop all jobs, but let a save finish."""
        runners = self.findChildren(JobRunner)
        # Stopping one job can start another, such as showing what was learned.
        while busy := [runner for runner in runners if runner.busy and runner is not self.saver]:
            busy[0].cancel()
        for runner in runners:
            runner.shut_down()

    def arrange(
        self,
        choices: QWidget,
        actions: Sequence[QWidget],
        welcome: QWidget,
        work: QWidget,
        above: Sequence[QWidget] = (),
    ) -> None:
        """Choices scroll on the left above the actions, and the status lies under the work."""
        side = column((scrolling(choices), 1), *actions)
        side.setMinimumWidth(self.fontMetrics().averageCharWidth() * SIDE_WIDTH)
        self._middle.addWidget(welcome)
        self._middle.addWidget(work)
        whole = QSplitter()
        whole.addWidget(side)
        whole.addWidget(column(*above, (self._middle, 1), self.status))
        whole.setChildrenCollapsible(False)
        whole.setStretchFactor(1, 1)
        whole.setSizes([side.minimumWidth(), 1000])
        column(whole, on=self, margin=6)

    def follow(self, images: ImageList) -> None:
        """Show how opening its files goes, and remember them."""
        self.status.watch(images.runner)
        images.opened.connect(self.opened)
        images.refused.connect(self.status.show_error)

    def browse_button(self) -> QPushButton:
        return button(
            "Open images…",
            "Choose files (Ctrl+O).",
            lambda: self.open_files(dialogs.ask_images(self)),
        )

    def show_work(self, shown: bool) -> None:
        self._middle.setCurrentIndex(shown)

    def settings_in(self, form: SettingsForm[Chosen]) -> Chosen | None:
        """None, with the reason shown, if the form's values do not go together."""
        try:
            return form.value()
        except InputError as error:
            self.status.show_error(str(error))
            return None

    def write(
        self,
        path: Path,
        job: Callable[[], Sequence[str] | None],
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """Save in the background. `job` may return notes for the user."""
        if self.saver.busy:
            self.status.show_error(f"{path.name} was not saved: another file is being saved.")
            return
        self.status.show_note(f"Saving {path.name}…")

        def done(notes: Sequence[str] | None) -> None:
            self.status.show_note(" ".join([f"Saved {path}.", *(notes or [])]))
            then()

        self.saver.run(lambda _: job(), done)


def main_button(text: str, help: str, action: Callable[[], Any]) -> QPushButton:
    widget = button(text, f"{help} (Ctrl+Enter)", action)
    widget.setShortcut("Ctrl+Return")
    font = widget.font()  # a style sheet would stop it following the theme
    font.setBold(True)
    widget.setFont(font)
    widget.setMinimumHeight(widget.sizeHint().height() + 8)
    return widget
