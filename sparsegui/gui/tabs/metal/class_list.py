"""A library's classes, each of which takes dropped images."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QListWidgetItem

from sparsegui.analysis.metallography.recognition.library import Library, Reference
from sparsegui.gui.dialogs import local_paths
from sparsegui.gui.widgets.controls import NameList, swatch
from sparsegui.gui.widgets.gallery import Thumbnail
from sparsegui.imaging.colours import class_colours


class ClassList(NameList):
    dropped = Signal(list, object)  # the paths, and the class that they fell on or None

    def __init__(self) -> None:
        super().__init__("Classes", 80)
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
    return Thumbnail(
        f"{reference.name}\n{remark}".strip(),
        colour,
        reference.path,
        reference.page,
        reference.picture,
    )
