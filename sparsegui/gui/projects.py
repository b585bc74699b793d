"""Opening, saving and recovering the window's project, and asking before work is lost."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QMainWindow

from sparsegui import engine
from sparsegui.files.access import digest_of
from sparsegui.files.outputs import Guard, is_unchanged
from sparsegui.gui import dialogs
from sparsegui.gui.autosave import Autosave
from sparsegui.gui.tabs.bench import Bench
from sparsegui.gui.tabs.table import TABS
from sparsegui.gui.waiting import Result, wait_for
from sparsegui.progress import Progress
from sparsegui.saved import kinds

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
        self._opened: Callable[[], engine.Project]  # for jobs to call
        self._sha256: str | None = None  # of the file at `path`, when this window last knew it
        self._saved: Mapping[str, Any] | None = None  # None where nothing on disk is like the bench
        self.autosave.runner.failed.connect(
            lambda why: window.statusBar().showMessage(f"Autosave failed. {why}", 2 * GLANCE)
        )
        self.bench = Bench(scratch)
        self._start(None)
        self.timer = QTimer(self, interval=GLANCE)
        self.timer.timeout.connect(self.glance)
        self.timer.start()

    @property
    def modified(self) -> bool:
        return self._saved is None or self.bench.differs_from(self._saved)

    def new(self) -> None:
        if self.may_leave():
            self._replace_bench({}, "", None)
            self.autosave.discard()

    def open(self, path: Path) -> None:
        if self.may_leave() and self._load(path):
            self.autosave.discard()
            self.used.emit([path])

    def save(self, path: Path | None = None) -> bool:
        """Asks for a name if there is none. Says whether it was saved."""
        if not (path := path or self.path):
            return self.save_as()
        ours = path != self.path or is_unchanged(path, self._sha256)  # a new name was agreed to
        if Guard([]).in_the_way(path, ours=ours):
            question = f"“{path.name}” was saved by another window since this work was opened."
            choices = ["Save under another name…", "Replace it"]
            if (answer := dialogs.choose(self._window, question, choices, "Cancel")) != choices[1]:
                return bool(answer) and self.save_as()
        state, write = self.bench.states(), self._writer(None)
        if not (sha256 := self._wait("Saving the project", partial(write, path))):
            return False
        self.path, self._sha256, self._recovered = path, sha256, False
        self._saved = self._copied = state
        self.autosave.discard()
        self._show_title()
        self.bench.tab.status.show_note(f"Saved the project {path}.")
        self.used.emit([path])
        return True

    def save_as(self) -> bool:
        stem = self.path.stem if self.path else "project"
        path = dialogs.ask_where_to_keep(self._window, kinds.PROJECT, stem)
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
            state = self.bench.states()
            self.autosave.write(self._writer(self.path), lambda _: setattr(self, "_copied", state))

    def shut_down(self) -> None:
        self.timer.stop()
        self._saved = self.bench.states()  # so that a second close asks nothing
        self.bench.shut_down()
        self.autosave.shut_down()

    def _writer(self, home: Path | None) -> Callable[[Path, Progress], str]:
        """For a job: saves the work as it is now, and gives its hash. A copy has a `home`."""
        states, about = self.bench.states(), {"shown": self.bench.key}
        origin = {"home": home and str(home.absolute()), "home_sha256": home and self._sha256}
        opened = self._opened

        def write(path: Path, progress: Progress) -> str:
            opened().save(path, states, about | origin, progress)
            return digest_of(path)

        return write

    def _load(self, path: Path, recovering: bool = False) -> bool:
        def read(progress: Progress) -> tuple[str, engine.Project]:
            return digest_of(path), engine.Project.read(path, self._scratch, progress)

        if not (first := self._wait("Opening the project", read)):
            return False
        if not (project := self._with_missing_found(first[1])):
            return False
        types = {key: TABS[key].widget.State for key in project.saved.settings if key in TABS}
        if (pieces := self._wait("Opening the project", partial(project.unpack, types))) is None:
            return False
        about = project.saved.provenance
        home = Path(about["home"]) if about.get("home") else None
        for place in self._replace_bench(
            pieces, about.get("shown", ""), home if recovering else path
        ):
            project.unread[place] = "it does not fit the rest"
        project.as_opened.update(self._copied)
        self._opened = lambda: project
        self._sha256 = about.get("home_sha256") if recovering else first[0]
        if recovering or project.links.missing != first[1].links.missing:
            self._saved, self._recovered = None, recovering
            self._show_title()
        notes = project.links.trouble() + ([_unread_note(project.unread)] if project.unread else [])
        if notes:
            dialogs.tell(self._window, " ".join(notes))
        return True

    def _with_missing_found(self, project: engine.Project) -> engine.Project | None:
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
        self, pieces: Mapping[str, Mapping[str, Any]], shown: str, path: Path | None
    ) -> list[tuple[str, str]]:
        self.bench.shut_down()
        self.bench = Bench(self._scratch, shown)
        refused = self.bench.restore(pieces)
        self._start(path)
        self.replaced.emit()
        return refused

    def _start(self, path: Path | None) -> None:
        self.path, self._recovered = path, False
        self._opened = cache(lambda: engine.Project())
        self._copied = self.bench.states()
        self._saved = self._copied
        self._window.setCentralWidget(self.bench)
        self._show_title()

    def _show_title(self) -> None:
        name = ""
        if self.path:
            name = f"{self.path.stem} (not saved) – " if self.modified else f"{self.path.stem} – "
        self._window.setWindowTitle(f"{name}sparsegui")

    def _wait(self, title: str, job: Callable[[Progress], Result]) -> Result | None:
        return wait_for(self._window, title, job)


def _unread_note(unread: Mapping[tuple[str, ...], str]) -> str:
    parts = [
        f"{' › '.join([TABS[tab].title if tab in TABS else tab, *rest])} ({why})"
        for (tab, *rest), why in unread.items()
    ]
    return f"These could not be opened, and stay in the project as they are: {'; '.join(parts)}."
