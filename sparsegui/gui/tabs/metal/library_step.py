"""Building, editing, saving and validating a reference library."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal

from sparsegui import engine
from sparsegui.analysis.metallography.recognition.library import Library
from sparsegui.gui import dialogs
from sparsegui.gui.tabs.base import main_button
from sparsegui.gui.tabs.metal import recognition_tasks as tasks
from sparsegui.gui.tabs.metal.references import ClassList, References
from sparsegui.gui.tabs.metal.stage import Stage
from sparsegui.gui.tabs.metal.step import MetalStep
from sparsegui.gui.tabs.steps import SteppedTab
from sparsegui.gui.widgets.controls import button, folder_button, label
from sparsegui.gui.widgets.layout import column, small_buttons
from sparsegui.gui.widgets.status import first_of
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
        self.builder = self.watched_runner()
        self.builder.busy_changed.connect(self._enable)
        self._build()

    def refresh(self) -> None:
        if self.active and self.library is None and not self.builder.busy:
            self.use_starter()

    def use_starter(self) -> None:
        self._replace(STARTER, lambda _: (starter_library(), []), unsaved=False)

    def build_from(self, folders: list[Path]) -> None:
        self._replace(folders[0].name, lambda part: engine.library_from(folders[0], part), True)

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
            self.builder.run(partial(tasks.enlarged, self.library, waiting), self._built)

    def take_specimens(self, tables: Sequence[Path]) -> None:
        def job(_: Progress) -> Built:
            found, note = engine.with_specimens(library or starter_library(), tables[0])
            return found, [note]

        library = self.library
        if tables and not self.builder.busy:
            self.builder.run(job, self._built)

    def validate(self) -> None:
        asked = self.library or Library(), self._method()
        self.tab.status.show_note("")
        self.runner.run(lambda part: engine.validate_library(*asked, part), self.show_validation)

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
        self.remove_button = button("Remove", "Remove the chosen class.", self._remove_class)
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
            "A CSV with the columns file and specimen. Validation then holds out whole specimens.",
            lambda: self.take_specimens(dialogs.ask_tables(self)),
        )
        self.folder_button = folder_button(
            "From folder…", "A folder that has one sub-folder of images a class.", self.build_from
        )
        self.starter_button = button("Starter", "Open the UHCS steel library.", self.use_starter)
        self.choices = column(
            small_buttons(self.new_button, self.folder_button),
            small_buttons(self.open_button("library"), self.starter_button),
            self._about,
            (self.classes, 1),
            small_buttons(self.class_button, self.rename_button, self.remove_button),
            self.specimens_button,
        )
        self.validate_button = main_button("Validate", "Test the library on itself.", self.validate)
        self.save_button = button("Save library…", "Save the library (Ctrl+S).", self.save)
        self.buttons = column(self.validate_button, self.save_button)
        self.references = References(self.images_button, self.drop_button)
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
        self.name, self._waiting = name or self.name, []
        self._set(built[0], unsaved)
        if built[1]:
            self.tab.status.show_note(first_of(built[1], "notes are not shown", shown=3))

    def _set(self, library: Library, unsaved: bool = True, chosen: str = "") -> None:
        if unsaved and self.name == STARTER:
            self.name = "UHCS steel, edited"
        self.library, self.unsaved = library, unsaved and bool(library.references)
        self.classes.show_library(library, chosen)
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
        name = self.classes.chosen
        if dialogs.confirm(self, f"Remove the class “{name}”? Its image files stay as they are."):
            self._edit(lambda library: library.without([name]))

    def _remove_images(self) -> None:
        unwanted = self.references.selected
        if dialogs.confirm(self, f"Take {len(unwanted)} of the images out of the library?"):
            self._edit(lambda library: library.without(unwanted))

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
        for each in (self.class_button, self.specimens_button, self.buttons):
            each.setEnabled(free)
        for each in (self.rename_button, self.remove_button, self.images_button):
            each.setEnabled(free and bool(self.classes.chosen))
        self.drop_button.setEnabled(free and bool(self.references.selected))
