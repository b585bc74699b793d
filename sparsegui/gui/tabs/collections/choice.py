"""The collection that the tasks share. It is read only when a task needs it."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sparsegui.files import DATA_SUFFIXES, MATRIX_SUFFIXES
from sparsegui.files.table_choices import TableChoices
from sparsegui.gui import dialogs
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.tabs.collections import tasks
from sparsegui.gui.tabs.collections.table_page import TablePage
from sparsegui.gui.tabs.collections.tasks import ShownCollection
from sparsegui.gui.widgets.controls import button, drop_down, folder_button, label
from sparsegui.gui.widgets.layout import column, row, small_buttons
from sparsegui.names import first_and_more


class CollectionChoice(QWidget):
    """`label` is the class column that the user chose, or None to find it."""

    changed = Signal()
    opened = Signal(list)

    def __init__(self) -> None:
        super().__init__()
        self.paths: list[Path] = []
        self.label: str | None = None
        self.choices, self.page, self.is_table = TableChoices(), TablePage(), False
        self.page.chosen.connect(lambda *chosen: self.open(self.paths, *chosen))
        self.shown: ShownCollection | None = None
        self.runner, self._about, self._tried = JobRunner(self), label(wrap=True), False
        folder = folder_button("Folder…", "A folder of images. Sub-folders are classes.", self.open)
        self.table_button = button(
            "Table…", "A CSV or xlsx table, or a .mat or .npz matrix.", self._ask_table
        )
        self.reload_button = button(
            "Reload",
            "Read the files again.",
            lambda: self.open(self.paths, self.label, self.choices),
        )
        self.label_box = drop_down("Class column", "The column that holds each row's class.")
        self.label_box.activated.connect(
            lambda: self.open(self.paths, self.label_box.currentData(), self.choices)
        )
        self._label_row = row(label("Classes in"), (self.label_box, 1))
        buttons = small_buttons(folder, self.table_button, self.reload_button)
        column(buttons, self._about, self._label_row, on=self)
        self._describe()

    def open(
        self, paths: list[Path], label: str | None = None, choices: TableChoices = TableChoices()
    ) -> None:
        self.runner.cancel()
        self.choices, self.is_table = (
            choices,
            len(paths) == 1
            and paths[0].suffix.lower() in set(DATA_SUFFIXES) - set(MATRIX_SUFFIXES),
        )
        self.page.open(paths[0] if self.is_table else None, label, choices)
        self.paths, self.label, self.shown, self._tried = paths, label, None, False
        self._describe()
        self.opened.emit(paths[:1])
        self.changed.emit()

    def need(self) -> None:
        """Once: a collection that failed or was cancelled waits to be opened again."""
        paths, chosen = self.paths, (self.label, self.choices)

        def done(shown: ShownCollection) -> None:
            self.shown = shown
            self._describe()
            self.changed.emit()

        if paths and not self._tried:
            self._tried = True
            self.runner.run(lambda progress: tasks.load(paths, *chosen, progress), done)

    def _describe(self) -> None:
        found = self.shown.collection if self.shown else None
        name = first_and_more([path.name for path in self.paths]) or "No collection"
        self._about.setText(f"{name}: {found}" if found else name)
        self._label_row.setVisible(bool(found and found.titles))
        self.reload_button.setEnabled(bool(self.paths))
        self.label_box.clear()
        if found:
            self.label_box.addItem("No column", "")
            for title in found.titles:
                self.label_box.addItem(title, title)
            self.label_box.setCurrentIndex(self.label_box.findData(found.label_title))

    def _ask_table(self) -> None:
        if path := dialogs.ask_one(self, "Tables and matrices", DATA_SUFFIXES):
            self.open([path])
