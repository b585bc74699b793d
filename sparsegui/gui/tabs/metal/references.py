"""A library's reference images: those of a class, or of a cell of its validation."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sparsegui import engine
from sparsegui.analysis.metallography.recognition.library import Library, Reference
from sparsegui.gui.tabs.metal.class_list import thumbnail_of
from sparsegui.gui.widgets.confusion_view import ConfusionView
from sparsegui.gui.widgets.controls import label
from sparsegui.gui.widgets.gallery import Gallery
from sparsegui.gui.widgets.layout import column, row, splitter

NOT_VALIDATED = "Press Validate to see how well this library tells its classes apart."


class References(QWidget):
    opened = Signal(object)  # the `Key` of one to look at closely

    def __init__(self, *buttons: QWidget) -> None:
        super().__init__()
        self.validation: engine.Validation | None = None
        self._on_show: Sequence[Reference] = ()
        self._classes: Sequence[str] = ()
        self.gallery, self._caption = Gallery("Reference images", 132), label(wrap=True)
        self.gallery.setSelectionMode(Gallery.SelectionMode.ExtendedSelection)
        self.matrix, self.verdict = ConfusionView(), label(NOT_VALIDATED, wrap=True)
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
        self._show(
            library.of_class(name), how if name else "Add a class, or drop one folder a class."
        )

    def show_validation(self, validation: engine.Validation | None) -> None:
        self.validation = validation
        self.matrix.show_confusion(validation.confusion if validation else None)
        hint = f"{validation} Click a cell to see its images."
        self.verdict.setText(hint if validation else NOT_VALIDATED)

    def _show_cell(self, truth: int, answer: int) -> None:
        if self.validation:
            names, found = self.validation.confusion.classes, self.validation.cell(truth, answer)
            self._show(found, f"{names[truth]}, taken for {names[answer]}: {len(found)}")

    def _show(self, references: Sequence[Reference], caption: str) -> None:
        self.gallery.clearSelection()
        self._on_show = references
        self._caption.setText(caption)
        self.gallery.show_thumbnails(
            [
                thumbnail_of(each, self._classes, each.specimen and f"specimen {each.specimen}")
                for each in references
            ]
        )

    def _open(self) -> None:
        reference = self._on_show[self.gallery.currentRow()]
        if reference.path:
            self.opened.emit((reference.path, reference.page))
