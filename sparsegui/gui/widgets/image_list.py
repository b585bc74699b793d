"""The list of a tab's input images: add, remove and reorder."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

from PySide6.QtCore import QEvent, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLayout, QSizePolicy, QWidget

from sparsegui.errors import InputError
from sparsegui.files.images.grouping import by_source, stacks_in
from sparsegui.files.images.reader import ImageRef, list_frames
from sparsegui.gui import dialogs
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.widgets.controls import NameList, button, drop_down, heading, symbol_only
from sparsegui.gui.widgets.layout import column, row
from sparsegui.gui.widgets.status import first_of
from sparsegui.gui.widgets.thumbnail_list import ThumbnailList
from sparsegui.progress import Progress
from sparsegui.workflows.inputs import distinctly_named, list_readable, unlabelled_pages

MOST_USUAL_CHANNELS = 4

Lister = Callable[[list[Path], Progress], "tuple[list[ImageRef], list[str]]"]


class ImageList(QWidget):
    """Files are opened by `runner`. Those that cannot be are `refused`, and the rest are added.

    Where a file has several series or times, a drop-down chooses. With `one_stack` it starts on
    the first, and otherwise on all.
    """

    changed = Signal()
    opened = Signal(list)
    refused = Signal(str)
    toggled = Signal()  # shown or hidden
    chosen = Signal(object)  # the frame on the current row

    def __init__(self, lister: Lister = list_readable, one_stack: bool = False) -> None:
        super().__init__()
        self._lister, self.one_stack = lister, one_stack
        self._stacks: dict[Path, dict[str, list[ImageRef]]] = {}  # of each source that has several
        self.frames: list[ImageRef] = []
        self.runner = JobRunner(self)
        self._waiting: list[Path] = []
        self._followed: set[ImageRef] = set()
        self.list = ThumbnailList("Images")
        self.list.setSelectionMode(NameList.SelectionMode.ExtendedSelection)
        self.list.itemSelectionChanged.connect(self._enable)
        self.list.currentRowChanged.connect(self._row_chosen)
        delete = QShortcut(QKeySequence.StandardKey.Delete, self.list, self.remove_selected)
        delete.setContext(Qt.ShortcutContext.WidgetShortcut)
        add = button(
            "Add", "Add images to the list.", lambda: self.add(dialogs.ask_images(self)), "plus"
        )
        self._remove = button(
            "Remove", "Take the selected images off the list.", self.remove_selected, "minus"
        )
        self._up = button("Up", "Move the selected image up the list.", self.move_up, "arrow-up")
        self._clear = button("Clear", "Empty the list.", lambda: self.set_frames([]), "trash")
        self.stack_choice = drop_down("Series", "Which of this file's series or times to list.")
        self.stack_choice.activated.connect(self._choose_stack)
        tools = map(symbol_only, (add, self._remove, self._up, self._clear))
        head = row((heading("Images"), 1), *tools)
        head.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        column(head, self.stack_choice, (self.list, 1), on=self)
        cast(QLayout, self.layout()).setSizeConstraint(QLayout.SizeConstraint.SetMaximumSize)
        self._fit()
        self._enable()
        self._show_stacks()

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
            found = [at for each in by_source(found).items() for at in self._offered(*each)]
            if found:
                kept = [] if replace else self.frames
                unique = {(frame.path.absolute(), frame.page): frame for frame in [*kept, *found]}
                self.set_frames(distinctly_named(list(unique.values())))
                self.opened.emit(list(dict.fromkeys(frame.path for frame in found)))
                then()
            if problems:
                self.refused.emit(first_of(problems, "could not be opened"))

        def job(progress: Progress) -> tuple[list[ImageRef], list[str]]:
            found, problems = self._lister(waiting, progress)
            if self.one_stack and len(found) == 1 and not problems:
                found = unlabelled_pages(found[0], MOST_USUAL_CHANNELS + 1)
            return found, problems

        self.runner.run(job, done)

    def set_frames(self, frames: list[ImageRef]) -> None:
        self.frames = frames
        self.list.show_frames(frames)
        self._fit()
        self._enable()
        self._show_stacks()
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
        self._fit()

    def remove_selected(self) -> None:
        if rows := self._selected():
            self.set_frames([frame for at, frame in enumerate(self.frames) if at not in rows])

    def move_up(self) -> None:
        at, frames = min(self._selected()), list(self.frames)
        frames.insert(at - 1, frames.pop(at))
        self.set_frames(frames)
        self.list.setCurrentRow(at - 1, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.ShowToParent, QEvent.Type.HideToParent):
            self.toggled.emit()
        return super().event(event)

    def _offered(self, source: Path, frames: list[ImageRef]) -> list[ImageRef]:
        """Those of a newly opened source that go on the list."""
        self._stacks[source] = stacks = stacks_in(frames)
        return next(iter(stacks.values())) if self.one_stack else frames

    def _source(self) -> Path | None:
        """That of the current row, or else the first that has several stacks."""
        row = self.list.currentRow()
        for frame in [*self.frames[max(row, 0) : row + 1], *self.frames]:
            if (source := frame.volume or frame.path) not in self._stacks and frame.numbers:
                self._stacks[source] = {}
                with suppress(InputError):  # a project has just listed it, so this is quick
                    self._stacks[source] = stacks_in(list_frames(source))
            if len(self._stacks.get(source, ())) > 1:
                return source
        return None

    def _show_stacks(self) -> None:
        self.stack_choice.clear()
        self.stack_choice.setVisible((source := self._source()) is not None)
        if source:
            stacks, listed = self._stacks[source], set(self.frames)
            self.stack_choice.addItem(f"All {len(stacks)} in {source.name}", "")
            for number, title in enumerate(stacks, 1):
                self.stack_choice.addItem(f"{number} of {len(stacks)}: {title}", title)
            used = [
                at for at, stack in enumerate(stacks.values(), 1) if not listed.isdisjoint(stack)
            ]
            self.stack_choice.setCurrentIndex(used[0] if len(used) == 1 else 0)

    def _choose_stack(self) -> None:
        if source := self._source():
            stacks, title = self._stacks[source], self.stack_choice.currentData()
            own = [(frame.volume or frame.path) == source for frame in self.frames]
            rest = [frame for frame, is_own in zip(self.frames, own, strict=True) if not is_own]
            chosen = stacks[title] if title else [at for each in stacks.values() for at in each]
            self.set_frames([*rest[: own.index(True)], *chosen, *rest[own.index(True) :]])

    def _row_chosen(self, row: int) -> None:
        self._show_stacks()
        if 0 <= row < len(self.frames):
            self.chosen.emit(self.frames[row])

    def _fit(self) -> None:
        self.list.fit()
        self.list.setVisible(bool(self.frames))

    def _selected(self) -> set[int]:
        return {index.row() for index in self.list.selectedIndexes()}

    def _enable(self) -> None:
        rows = self._selected()
        self._remove.setEnabled(bool(rows))
        self._up.setEnabled(len(rows) == 1 and 0 not in rows)
        self._clear.setEnabled(bool(self.frames))
