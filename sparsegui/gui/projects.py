"""Opening, saving and recovering the window's project, and asking before work is lost."""

from collections.abc import Callable, Mapping
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QMainWindow

from sparsegui.files import PROJECT_SUFFIX
from sparsegui.gui import dialogs
from sparsegui.gui.autosave import Autosave
from sparsegui.gui.tabs.bench import Bench
from sparsegui.gui.waiting import Result, wait_for
from sparsegui.progress import Progress
from sparsegui.workflows.project.state import Workbench

if TYPE_CHECKING:
    from sparsegui.workflows.project.saving import SavedProject

GLANCE = 2000  # ms between looks for a change to autosave


class Projects(QObject):
    """Owns the `bench`. `path` is None until the project has been saved."""

    replaced = Signal()  # the bench
    used = Signal(list)  # a project's path

    def __init__(self, window: QMainWindow, scratch: Path) -> None:
        super().__init__(window)
        self._window, self._scratch = window, scratch
        self.autosave = Autosave(self)
        self.path: Path | None = None
        self._known: Mapping[Path, Any] = {}
        self._saved: Workbench | None = None  # None where nothing on disk is like the bench
        self.autosave.runner.failed.connect(
            lambda why: window.statusBar().showMessage(f"Autosave failed. {why}", 2 * GLANCE)
        )
        self.bench = Bench(scratch)
        self._start(None, None)
        self.timer = QTimer(self, interval=GLANCE)
        self.timer.timeout.connect(self.glance)
        self.timer.start()

    @property
    def modified(self) -> bool:
        return self._saved is None or self.bench.differs_from(self._saved)

    def new(self) -> None:
        if self.may_leave():
            self._replace_bench(Workbench({}), None)
            self.autosave.discard()

    def open(self, path: Path) -> None:
        if self.may_leave() and self._load(path):
            self.autosave.discard()
            self.used.emit([path])

    def save(self, path: Path | None = None) -> bool:
        """Asks for a name if there is none. Says whether it was saved."""
        if not (path := path or self.path):
            return self.save_as()
        state = self.bench.state()
        known = self._wait("Saving the project", partial(_save, path, state, self._known))
        if known is None:
            return False
        self._known = known
        self.path, self._saved, self._copied, self._recovered = path, state, state, False
        self.autosave.discard()
        self._show_title()
        self.bench.tab.status.show_note(f"Saved the project {path}.")
        self.used.emit([path])
        return True

    def save_as(self) -> bool:
        name = self.path.name if self.path else f"project{PROJECT_SUFFIX}"
        path = dialogs.ask_save_path(self._window, "Save project", name, dialogs.PROJECT_FORMATS)
        return path is not None and self.save(path)

    def may_leave(self) -> bool:
        """Without a project, only what was made by hand is worth asking about."""
        if (running := ", ".join(self.bench.running())) and not dialogs.confirm(
            self._window, f"Still running: {running}. Stop now?"
        ):
            return False
        self.bench.keep_what_is_learned()
        unsaved = ", ".join(self.bench.unsaved())
        if not (self.modified and (self.path or unsaved or self._recovered)):
            return True
        answer = dialogs.ask_to_save(
            self._window,
            f"Save the changes to “{self.path.stem}”?"
            if self.path
            else f"Not saved yet: {unsaved or 'the recovered work'}. Save it all as a project?",
        )
        return self.save() if answer else answer is not None

    def offer_recovery(self) -> None:
        for copy in self.autosave.orphans():
            when = f"{datetime.fromtimestamp(copy.stat().st_mtime):%d %B at %H:%M}"
            answer = dialogs.choose(
                self._window,
                f"sparsegui was not closed properly. It kept a copy of your work on {when}.",
                ["Recover", "Delete the copy"],
                "Ask me next time",
            )
            if answer == "Delete the copy":
                copy.unlink(missing_ok=True)
            elif answer and self._load(copy, recovering=True):
                self.autosave.adopt(copy)
                return

    def glance(self) -> None:
        self._show_title()
        if self.bench.differs_from(self._copied) and not self.autosave.runner.busy:
            state, known, home = self.bench.state(), self._known, self.path

            def copied(now_known: Mapping[Path, Any]) -> None:
                self._copied, self._known = state, now_known

            self.autosave.write(
                lambda path, progress: _save(path, state, known, progress, home), copied
            )

    def shut_down(self) -> None:
        self.timer.stop()
        self._saved = self.bench.state()  # so that a second close asks nothing
        self.bench.shut_down()
        self.autosave.shut_down()

    def _load(self, path: Path, recovering: bool = False) -> bool:
        def read(progress: Progress) -> "SavedProject":
            from sparsegui.workflows.project.saving import read_project

            return read_project(path, self._scratch, progress)

        if not (first := self._wait("Opening the project", read)):
            return False
        if not (project := self._with_missing_found(first)):
            return False
        if not (workbench := self._wait("Opening the project", lambda _: project.workbench())):
            return False
        self._replace_bench(workbench, project.home if recovering else path, project.links.known)
        if recovering or project.links.missing != first.links.missing:
            self._saved, self._recovered = None, recovering
            self._show_title()
        if note := project.links.trouble():
            dialogs.tell(self._window, note)
        return True

    def _with_missing_found(self, project: "SavedProject") -> "SavedProject | None":
        while lost := [project.links.paths[number] for number in project.links.missing]:
            question = (
                f"{len(lost)} of this project's files cannot be found, such as {lost[0]}. Without "
                "them it still opens, and keeps their strokes and corrections."
            )
            choices = ["Search a folder…", "Open without them"]
            if (answer := dialogs.choose(self._window, question, choices, "Cancel")) != choices[0]:
                return project if answer else None
            if folder := dialogs.ask_folder(self._window, f"A folder that has {lost[0].name}"):
                project = self._wait("Searching", partial(project.searched, folder)) or project
        return project

    def _replace_bench(
        self, workbench: Workbench, path: Path | None, known: Mapping[Path, Any] | None = None
    ) -> None:
        self.bench.shut_down()
        self.bench = Bench(self._scratch, workbench.shown)
        self.bench.restore(workbench)
        self._start(path, known)
        self.replaced.emit()

    def _start(self, path: Path | None, known: Mapping[Path, Any] | None) -> None:
        self.path, self._known, self._recovered = path, known or {}, False
        self._copied = self.bench.state()
        self._saved = self._copied
        self._window.setCentralWidget(self.bench)
        self._show_title()

    def _show_title(self) -> None:
        name = f"{self.path.stem}{' (not saved)' * self.modified} – " if self.path else ""
        self._window.setWindowTitle(f"{name}sparsegui")

    def _wait(self, title: str, job: Callable[[Progress], Result]) -> Result | None:
        return wait_for(self._window, title, job)


def _save(*arguments: Any) -> Mapping[Path, Any]:
    from sparsegui.workflows.project.saving import save_project

    return save_project(*arguments)
