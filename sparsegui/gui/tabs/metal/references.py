"""A library's classes, and its images: those of a class, or of a cell of its validation."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QListWidgetItem, QWidget

from sparsegui import engine
from sparsegui.analysis.metallography.recognition.library import Library, Reference
from sparsegui.gui.dialogs import local_paths
from sparsegui.gui.widgets.confusion_view import ConfusionView
from sparsegui.gui.widgets.controls import NameList, label, swatch
from sparsegui.gui.widgets.gallery import Gallery, Thumbnail
from sparsegui.gui.widgets.layout import column, row, splitter
from sparsegui.imaging.colours import class_colours

NOT_VALIDATED = "Press Validate to see how well this library tells its classes apart."


class ClassList(NameList):
    dropped = Signal(list, object)  # the paths, and the class that they fell on or None

    def __init__(self) -> None:
        super().__init__("Classes")
        self._names: Sequence[str] = ()
        self.setAcceptDrops(True)

    @property
    def chosen(self) -> str:
        return self._names[self.currentRow()] if self.currentRow() >= 0 else ""

    def show_library(self, library: Library, chosen: str = "") -> None:
        chosen, self._names = chosen or self.chosen, library.classes
        with QSignalBlocker(self):
            self.clear()
            used = library.used_classes
            colours = dict(zip(used, class_colours(len(used)), strict=True))
            for name in self._names:
                text = f"{name} ({len(library.of_class(name))})"
                QListWidgetItem(swatch(colours.get(name, (220, 220, 220))), text, self)
            self.setCurrentRow(self._names.index(chosen) if chosen in self._names else 0)
        self.fit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self.dragMoveEvent(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        if local_paths(event.mimeData()):
            event.acceptProposedAction()
            if (row := self.indexAt(event.position().toPoint()).row()) >= 0:
                self.setCurrentRow(row)

    def dropEvent(self, event: QDropEvent) -> None:
        row = self.indexAt(event.position().toPoint()).row()
        self.dropped.emit(local_paths(event.mimeData()), self._names[row] if row >= 0 else None)


def thumbnail_of(reference: Reference, classes: Sequence[str], remark: str) -> Thumbnail:
    colour = class_colours(len(classes))[classes.index(reference.label)]
    caption = f"{reference.name}\n{remark}".strip()
    return Thumbnail(caption, colour, reference.path, reference.page, reference.picture)


class References(QWidget):
    opened = Signal(object)  # the `Key` of one to look at closely

    def __init__(self, *buttons: QWidget) -> None:
        super().__init__()
        self.validation: engine.Validation | None = None
        self._on_show: Sequence[Reference] = ()
        self._classes: Sequence[str] = ()
        self.gallery, self._caption = Gallery("Reference images", 132), label(wrap=True)
        self.gallery.setSelectionMode(Gallery.SelectionMode.ExtendedSelection)
        self.matrix, self.verdict = ConfusionView(), label(wrap=True)
        self.matrix.hint = NOT_VALIDATED
        pictures = column(self._caption, (self.gallery, 1), row(*buttons, None))
        column(splitter((pictures, 1), (column(self.verdict, (self.matrix, 1)), 1)), on=self)
        self.matrix.chosen.connect(self._show_cell)
        self.gallery.itemActivated.connect(self._open)

    @property
    def selected(self) -> list[Reference]:
        return [self._on_show[index.row()] for index in self.gallery.selectedIndexes()]

    def show_class(self, library: Library, name: str) -> None:
        self._classes = library.used_classes
        how = f"{name}. Drop images here or on a class."
        if (own := library.of_class(name)) and not any(each.path or each.picture for each in own):
            how = f"{name}. This library keeps measurements of its pictures, but not the pictures."
        hint = how if name else "Add a class, or drop a folder for each class."
        self._show(library.of_class(name), hint)

    def show_validation(self, validation: engine.Validation | None) -> None:
        self.validation = validation
        self.matrix.show_confusion(validation.confusion if validation else None)
        self.verdict.setText(f"{validation} Click a cell to see its images." if validation else " ")

    def _show_cell(self, truth: int, answer: int) -> None:
        if self.validation:
            names, found = self.validation.confusion.classes, self.validation.cell(truth, answer)
            self._show(found, f"{names[truth]}, taken for {names[answer]}: {len(found)}")

    def _show(self, references: Sequence[Reference], caption: str) -> None:
        self.gallery.clearSelection()
        self._on_show = references
        self._caption.setText(caption)
        remarked = ((at, at.specimen and f"specimen {at.specimen}") for at in references)
        self.gallery.show_thumbnails([thumbnail_of(at, self._classes, it) for at, it in remarked])

    def _open(self) -> None:
        reference = self._on_show[self.gallery.currentRow()]
        if reference.path:
            self.opened.emit((reference.path, reference.page))
