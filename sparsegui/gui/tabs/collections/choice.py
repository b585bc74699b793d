"""The collection that the tasks share. It stays open until another has been read."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sparsegui import engine
from sparsegui.files import DATA_SUFFIXES
from sparsegui.files.sheets import Sheet
from sparsegui.files.table_choices import CATEGORY, IGNORED, TableChoices
from sparsegui.gui import dialogs
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.tabs.collections import tasks
from sparsegui.gui.tabs.collections.column_list import ColumnList
from sparsegui.gui.tabs.collections.sample_view import SampleView
from sparsegui.gui.tabs.collections.table_page import TablePage
from sparsegui.gui.tabs.collections.tasks import Request
from sparsegui.gui.widgets.controls import (
    button,
    drop_down,
    folder_button,
    heading,
    hint,
    label,
    symbol_only,
)
from sparsegui.gui.widgets.layout import column, row, small_buttons
from sparsegui.names import first_and_more
from sparsegui.progress import Progress


class CollectionChoice(QWidget):
    """`label` is the class column that the user chose, or None to find it.

    While it is `lazy`, a folder is only checked, and is read when a task has `need` of it. An
    `indexed` folder is not even checked: its index answers without it.
    """

    changed = Signal()
    emptied = Signal()  # no column is ticked
    opened = Signal(list)
    refused = Signal(str, bool)  # why, and whether the `page` shows the table to put right

    def __init__(self, indexed: Callable[[], Path | None]) -> None:
        super().__init__()
        self.paths: list[Path] = []
        self.label: str | None = None
        self.choices, self.lazy, self._indexed = TableChoices(), False, indexed
        self.shown: engine.Collection | None = None
        self.runner, self._tried, self._on_page = JobRunner(self), False, False
        self.view, self.page, self.columns = SampleView(), TablePage(), ColumnList()
        self._about = hint()
        folder = folder_button("Folder…", "A folder of images. Sub-folders are classes.", self.open)
        self.table_button = button(
            "Table…", "A CSV or xlsx table, or a .mat or .npz matrix.", self._ask_table
        )
        self.reload_button = button(
            "Reload",
            "Read the files again.",
            lambda: self.open(self.paths, self.label, self.choices),
            "refresh-cw",
        )
        self.label_box = drop_down("Class column", "The column that holds each row's class.")
        self._label_row = row(label("Classes in"), (self.label_box, 1))
        buttons = small_buttons(folder, self.table_button, symbol_only(self.reload_button))
        column(heading("Collection"), buttons, self._about, self._label_row, self.columns, on=self)
        self.label_box.activated.connect(
            lambda: self.open(self.paths, self.label_box.currentData(), self.choices)
        )
        self.page.chosen.connect(lambda asked: self.open(asked.paths, asked.label, asked.choices))
        self.columns.changed.connect(self._count)
        self.describe()

    def open(
        self, paths: list[Path], label: str | None = None, choices: TableChoices = TableChoices()
    ) -> None:
        """What fails to open, or is cancelled, leaves all as it was."""
        asked = Request(paths, label, choices)
        usable = self.shown or (self.paths and not self._tried)
        if not usable or (self.lazy and paths == [self._indexed()]):
            self.replace(paths, label, choices)
        elif self.lazy and len(paths) == 1 and paths[0].is_dir():
            self._on_page = False
            self.runner.run(
                lambda progress: engine.check_folder(paths[0], progress),
                lambda _: self.replace(paths),
            )
        else:
            self._read(asked, lambda found: self._take(asked, found))

    def replace(
        self, paths: list[Path], label: str | None = None, choices: TableChoices = TableChoices()
    ) -> None:
        """At once, whether or not it can be read."""
        self.runner.cancel()
        if paths != self.paths:
            self.page.clear()
        self._take(Request(paths, label, choices), None)

    def need(self) -> None:
        """Once: a collection that failed or was cancelled waits to be opened again."""

        def done(found: engine.Collection) -> None:
            self.shown = found
            self.describe()
            self.changed.emit()

        if self.paths and not self._tried and not self.runner.busy:
            self._tried = True
            self._read(Request(self.paths, self.label, self.choices), done)

    def describe(self) -> None:
        """Sets the controls to what is open."""
        found = self.shown
        name = self._name() or "No collection"
        self._about.setText(f"{name}: {found}" if found else name)
        self._label_row.setVisible(bool(found and found.roles and tasks.is_table(self.paths)))
        self.reload_button.setEnabled(bool(self.paths))
        self.columns.show_roles(found.roles if found else {})
        self.label_box.clear()
        if found:
            self.label_box.addItem("No column", "")
            for title in found.roles:
                self.label_box.addItem(title, title)
            self.label_box.setCurrentIndex(self.label_box.findData(found.label_title))

    def _name(self) -> str:
        return first_and_more([path.name for path in self.paths])

    def _read(self, asked: Request, done: Callable[[engine.Collection], object]) -> None:
        def job(progress: Progress) -> Iterator[Sheet | engine.Collection]:
            return tasks.load(asked, progress)

        def take(result: Sheet | engine.Collection) -> None:
            if isinstance(result, Sheet):
                self._on_page = True
                self.page.show_sheet(result, asked)
            else:
                found.append(result)

        def finish() -> None:
            if not self._on_page:
                self.page.clear()
            done(found[0])

        found: list[engine.Collection] = []
        self._on_page = False
        self.runner.stream(job, take, finish)

    def _take(self, asked: Request, found: engine.Collection | None) -> None:
        new = asked.paths != self.paths
        self.paths, self.label, self.choices = asked.paths, asked.label, asked.choices
        self.shown, self._tried = found, found is not None
        self.describe()
        if new:
            self.opened.emit(self.paths[:1])
        self.changed.emit()

    def refuse(self, why: str) -> None:
        self.describe()
        kept = self.shown or not self._tried
        self.refused.emit(
            f"{why} {self._name()} stays open as it was." if kept else why, self._on_page
        )

    def _count(self, counts: Mapping[str, bool]) -> None:
        """A column that was left out unasked is text, so it can count only as categories."""
        if not (self.shown and any(counts.values())):
            self.runner.cancel()
            self.refused.emit("Tick at least one column.", False)
            self.emptied.emit()
            return
        roles = dict(self.choices.roles)
        for title, wanted in counts.items():
            if wanted == (self.shown.roles[title] != IGNORED):
                continue
            if roles.pop(title, None) != IGNORED:
                roles[title] = CATEGORY if wanted else IGNORED
        choices = replace(self.choices, roles=tuple(roles.items()))
        self.open(self.paths, self.shown.label_title, choices)

    def _ask_table(self) -> None:
        if path := dialogs.ask_one(self, "Tables and matrices", DATA_SUFFIXES):
            self.open([path])
