"""The list of a tab's input images: add, remove and reorder."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from sparsegui.files.images.reader import ImageRef
from sparsegui.gui import dialogs
from sparsegui.gui.dialogs import tip
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.widgets.controls import NameList, button
from sparsegui.gui.widgets.layout import column, small_buttons
from sparsegui.gui.widgets.status import first_of
from sparsegui.progress import Progress
from sparsegui.workflows.inputs import distinctly_named, list_readable

Lister = Callable[[list[Path], Progress], "tuple[list[ImageRef], list[str]]"]


class ImageList(QWidget):
    """Files are opened by `runner`. Those that cannot be are `refused`, and the rest are added."""

    changed = Signal()
    opened = Signal(list)
    refused = Signal(str)
    chosen = Signal(object)  # the frame on the current row

    def __init__(self, lister: Lister = list_readable) -> None:
        super().__init__()
        self._lister = lister
        self.frames: list[ImageRef] = []
        self.runner = JobRunner(self)
        self._waiting: list[Path] = []
        self._followed: set[ImageRef] = set()
        self.list = NameList("Images")
        self.list.setSelectionMode(NameList.SelectionMode.ExtendedSelection)
        self.list.itemSelectionChanged.connect(self._enable)
        self.list.currentRowChanged.connect(self._row_chosen)
        delete = QShortcut(QKeySequence.StandardKey.Delete, self.list, self.remove_selected)
        delete.setContext(Qt.ShortcutContext.WidgetShortcut)
        add = button("Add…", "Add images to the list.", lambda: self.add(dialogs.ask_images(self)))
        self._remove = button(
            "Remove", "Take the selected images off the list.", self.remove_selected
        )
        self._up = button("Up", "Move the selected image up the list.", self.move_up)
        self._clear = button("Clear", "Empty the list.", lambda: self.set_frames([]))
        column((self.list, 1), small_buttons(add, self._remove, self._up, self._clear), on=self)
        self._enable()

    def add(
        self,
        paths: Sequence[Path],
        replace: bool = False,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        if not paths:
            return
        self._waiting = waiting = [*(self._waiting if self.runner.busy else []), *paths]

        def done(outcome: tuple[list[ImageRef], list[str]]) -> None:
            found, problems = outcome
            if found:
                kept = [] if replace else self.frames
                unique = {(frame.path.absolute(), frame.page): frame for frame in [*kept, *found]}
                self.set_frames(distinctly_named(list(unique.values())))
                self.opened.emit(list(dict.fromkeys(frame.path for frame in found)))
                then()
            if problems:
                self.refused.emit(first_of(problems, "could not be opened"))

        self.runner.run(lambda progress: self._lister(waiting, progress), done)

    def set_frames(self, frames: list[ImageRef]) -> None:
        self.frames = frames
        self.list.clear()
        for number, frame in enumerate(frames):
            self.list.addItem(f"{number + 1}  {frame.name}")
            self.list.item(number).setToolTip(tip(str(frame.path)))
        self._enable()
        self.changed.emit()

    def follow(self, shown: ImageRef | None) -> None:
        """Turn to the first new image; without one, stay with the image on show."""
        wanted = next((frame for frame in self.frames if frame not in self._followed), shown)
        self._followed = set(self.frames)
        self.list.setCurrentRow(self.frames.index(wanted) if wanted in self.frames else 0)

    def show_notes(self, notes: Sequence[str]) -> None:
        """Under each image's name."""
        for number, (frame, note) in enumerate(zip(self.frames, notes, strict=True)):
            if item := self.list.item(number):  # the list may be being refilled
                item.setText(f"{number + 1}  {frame.name}" + (f"\n     {note}" if note else ""))

    def remove_selected(self) -> None:
        if rows := self._selected():
            self.set_frames([frame for at, frame in enumerate(self.frames) if at not in rows])

    def move_up(self) -> None:
        at, frames = min(self._selected()), list(self.frames)
        frames.insert(at - 1, frames.pop(at))
        self.set_frames(frames)
        self.list.setCurrentRow(at - 1, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _row_chosen(self, row: int) -> None:
        if 0 <= row < len(self.frames):
            self.chosen.emit(self.frames[row])

    def _selected(self) -> set[int]:
        return {index.row() for index in self.list.selectedIndexes()}

    def _enable(self) -> None:
        rows = self._selected()
        self._remove.setEnabled(bool(rows))
        self._up.setEnabled(len(rows) == 1 and 0 not in rows)
        self._clear.setEnabled(bool(self.frames))
