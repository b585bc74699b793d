"""Building, editing, saving and validating a reference library."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal

from sparsegui import engine
from sparsegui.analysis.metallography.recognition.library import Library
from sparsegui.gui import dialogs
from sparsegui.gui.tabs.metal import recognition_tasks as tasks
from sparsegui.gui.tabs.metal.references import ClassList, References
from sparsegui.gui.tabs.metal.stage import Stage
from sparsegui.gui.tabs.metal.step import MetalStep
from sparsegui.gui.tabs.steps import SteppedTab
from sparsegui.gui.widgets.brush_tools import UndoButtons, UndoStack
from sparsegui.gui.widgets.controls import button, folder_button, heading, label, main_button
from sparsegui.gui.widgets.layout import column, small_buttons
from sparsegui.gui.widgets.status import first_of
from sparsegui.imaging.identity import FrameKey
from sparsegui.names import unused_name
from sparsegui.progress import Progress
from sparsegui.saved import kinds
from sparsegui.saved.kinds import starter_library

STARTER = "UHCS steel (starter)"
Built = tuple[Library, list[str]]


class LibraryStep(MetalStep):
    """`library` is None while the starter library, which is the default, has not been read."""

    title = "Library"
    changed = Signal()

    def __init__(self, tab: SteppedTab, stage: Stage, method: Callable[[], str]) -> None:
        super().__init__(tab, stage)
        self.library: Library | None = None
        self.name, self.unsaved, self._method = STARTER, False, method
        self._waiting: list[tuple[Path, str]] = []
        self._adjusted: set[FrameKey] = set()
        self.history = UndoStack[tuple[str, Library, bool]]()
        self.builder = self.watched_runner()
        self.builder.busy_changed.connect(self._enable)
        self._build()
        stage.adjusted.connect(self._readjust)

    def refresh(self) -> None:
        if self.active and self.library is None and not self.builder.busy:
            self.use_starter()

    def use_starter(self) -> None:
        self._replace(STARTER, lambda _: (starter_library(), []), unsaved=False)

    def build_from(self, folders: list[Path]) -> None:
        folder, adjusting = folders[0], self.stage.adjustments.get
        self._replace(folder.name, lambda part: engine.library_from(folder, part, adjusting), True)

    def adopt(self, name: str, library: Library) -> None:
        self._replace(name, lambda _: (library, []), unsaved=False)

    def named(self) -> tuple[str, Library] | None:
        return (self.name, self.library) if self.library and self.name != STARTER else None

    def restore(self, named: tuple[str, Library] | None) -> None:
        if named:
            self._built((named[1], []), named[0])

    def add(self, paths: Sequence[Path], class_name: str | None = None) -> None:
        """Without a class, a folder is one of its own, and files go to the chosen class."""
        chosen = self.classes.chosen
        if self.builder.busy and not self._waiting:
            self.tab.status.show_error("The library is still being built; add these afterwards.")
        elif not (class_name or chosen or all(path.is_dir() for path in paths)):
            self.tab.status.show_error("Add a class first, then drop images on it.")
        elif paths:
            new = [(path, class_name or (path.name if path.is_dir() else chosen)) for path in paths]
            self._waiting = waiting = [*(self._waiting if self.builder.busy else []), *new]
            job = partial(tasks.enlarged, self.library, waiting, self.stage.adjustments)
            self.builder.run(job, self._built)

    def take_specimens(self, tables: Sequence[Path]) -> None:
        def job(_: Progress) -> Built:
            found, note = engine.with_specimens(library or starter_library(), tables[0])
            return found, [note]

        library = self.library
        if tables and not self.builder.busy:
            self.builder.run(job, self._built)

    def step(self, forward: bool) -> None:
        """Undo or redo."""
        if self.library and not self.builder.busy:
            now = self.name, self.library, self.unsaved
            self.name, self.library, self.unsaved = self.history.step(now, forward)
            self._show()

    def validate(self) -> None:
        asked = self.library or Library(), self._method()
        self.tab.status.show_note("")
        self.runner.run(lambda part: engine.validated(*asked, part), self.show_validation)

    def save(self) -> None:
        def saved(path: Path) -> None:
            if self.library is library:
                self.name, self.unsaved = path.stem, False
                self._show_name()
                self.changed.emit()

        if library := self.library:
            self.tab.keep(kinds.LIBRARY, self.name, lambda: library, saved)

    def show_validation(self, validation: engine.Validation | None = None) -> None:
        self.runner.cancel()
        self.references.show_validation(validation)

    def _build(self) -> None:
        self.classes, self._about = ClassList(), label(wrap=True)
        self.new_button = button(
            "New", "Start an empty library.", lambda: self.adopt("New library", Library())
        )
        self.class_button = button("Add class", "Add an empty class.", self._add_class)
        self.rename_button = button("Rename", "Rename the chosen class.", self._rename_class)
        self.remove_button = button(
            "Remove", "Remove the chosen class. Its image files stay.", self._remove_class
        )
        self.images_button = button(
            "Add images…",
            "Add images to the chosen class.",
            lambda: self.add(dialogs.ask_images(self)),
        )
        self.drop_button = button(
            "Remove images", "Take the selected images out of the library.", self._remove_images
        )
        self.specimens_button = button(
            "Specimens from a table…",
            "A table with the columns file and specimen. Whole specimens are then tested unseen.",
            lambda: self.take_specimens(dialogs.ask_tables(self)),
        )
        self.folder_button = folder_button(
            "From folder…", "A folder with a sub-folder of images for each class.", self.build_from
        )
        self.starter_button = button("Starter", "Open the UHCS steel library.", self.use_starter)
        self.choices = column(
            small_buttons(self.new_button, self.folder_button),
            small_buttons(self.open_button("library"), self.starter_button),
            self._about,
            heading("Classes"),
            self.classes,
            small_buttons(self.class_button, self.rename_button, self.remove_button),
            self.specimens_button,
        )
        self.validate_button = main_button(
            "Validate", "Test each image against the rest.", self.validate
        )
        self.save_button = button("Save library…", "Save the library (Ctrl+S).", self.save)
        self.buttons = column(self.validate_button, self.save_button)
        self.undoing = UndoButtons(self.step)
        self.references = References(self.images_button, self.drop_button, self.undoing)
        column(self.references, on=self)
        self.classes.currentRowChanged.connect(self._show_class)
        self.classes.itemClicked.connect(self._show_class)
        self.classes.dropped.connect(self.add)
        self.references.gallery.itemSelectionChanged.connect(self._enable)
        self._enable()

    def _replace(self, name: str, job: Callable[[Progress], Built], unsaved: bool) -> None:
        if self.unsaved and not dialogs.confirm(self, f"“{self.name}” is not saved. Replace it?"):
            return
        self._waiting = []
        self.builder.run(job, lambda built: self._built(built, name, unsaved))

    def _built(self, built: Built, name: str = "", unsaved: bool = True) -> None:
        self._waiting = []
        if name or built[0] is not self.library:
            self._set(built[0], unsaved, name=name)
        if built[1]:
            self.tab.status.show_note(first_of(built[1], "notes are not shown", shown=3))
        self._readjust([])

    def _readjust(self, keys: list[FrameKey]) -> None:
        """References follow the crop and scale that the user gives their images."""
        self._adjusted |= set(keys)
        if self.builder.busy:
            return
        library, adjusted, self._adjusted = self.library, self._adjusted, set()
        adjusted &= {(each.path, each.page) for each in library.references} if library else set()
        if library and (fields := [each for each in self.stage.fields if each.key in adjusted]):
            self.builder.run(lambda part: engine.readjusted(library, fields, part), self._built)

    def _set(
        self, library: Library, unsaved: bool = True, chosen: str = "", name: str = ""
    ) -> None:
        if self.library:
            self.history.record((self.name, self.library, self.unsaved))
        self.name = name or self.name
        if unsaved and self.name == STARTER:
            self.name = "UHCS steel, edited"
        self.library, self.unsaved = library, unsaved and bool(library.references)
        self._show(chosen)

    def _show(self, chosen: str = "") -> None:
        self.classes.show_library(self.library or Library(), chosen)
        self.show_validation(None)
        self._show_name()
        self._show_class()
        self.changed.emit()

    def _edit(self, edit: Callable[[Library], Library], chosen: str = "") -> None:
        with self.tab.status.reporting():
            self._set(edit(self.library or Library()), chosen=" ".join(chosen.split()))

    def _add_class(self) -> None:
        suggestion = unused_name("Class", self.library.classes if self.library else ())
        if name := dialogs.ask_text(self, "The new class's name:", suggestion):
            self._edit(lambda library: library.with_class(name), name)

    def _rename_class(self) -> None:
        old = self.classes.chosen
        if name := dialogs.ask_text(self, f"A new name for “{old}”:", old):
            self._edit(lambda library: library.renamed(old, name), name)

    def _remove_class(self) -> None:
        self._edit(lambda library: library.without([self.classes.chosen]))

    def _remove_images(self) -> None:
        self._edit(lambda library: library.without(self.references.selected))

    def _show_name(self) -> None:
        about = self.library.about if self.library else ""
        name = f"{self.name}, not saved" if self.unsaved else self.name
        self._about.setText(f"{name}\n{about}".strip())

    def _show_class(self) -> None:
        self.references.show_class(self.library or Library(), self.classes.chosen)
        self._enable()

    def _enable(self) -> None:
        """A library that is being enlarged cannot be edited, or one change would undo the other."""
        free = self.library is not None and not self.builder.busy
        for each in (self.class_button, self.specimens_button, self.buttons, self.undoing):
            each.setEnabled(free)
        self.undoing.follow(self.history)
        for each in (self.rename_button, self.remove_button, self.images_button):
            each.setEnabled(free and bool(self.classes.chosen))
        self.drop_button.setEnabled(free and bool(self.references.selected))
