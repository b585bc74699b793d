"""The volumes that have been opened, and the two of them that are fused."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sparsegui.errors import InputError
from sparsegui.files.images.grouping import as_volumes
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.volumes.finding import Series, series_in
from sparsegui.gui import dialogs
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.widgets.controls import button, drop_down, folder_button
from sparsegui.gui.widgets.layout import column, small_buttons
from sparsegui.workflows.volumes.choosing import series_at


class VolumeChoice(QWidget):
    """Files are opened by `runner`. `frames` are the slices of all the `series`."""

    changed = Signal()
    opened = Signal(list)

    def __init__(self) -> None:
        super().__init__()
        self.frames: list[ImageRef] = []
        self.series: list[Series] = []
        self.numbers = (0, 1)
        self.runner, self._waiting = JobRunner(self), list[Path]()
        self.boxes = [
            drop_down(f"{which} volume", "One of the two to fuse. Their order does not matter.")
            for which in ("First", "Second")
        ]
        for box in self.boxes:
            box.setPlaceholderText("None yet")
            box.currentIndexChanged.connect(self._box_changed)
        folder = folder_button("Add folder…", "Add the DICOM series in a folder.", self.add)
        files = button(
            "Add…", "Add NIfTI or DICOM files.", lambda: self.add(dialogs.ask_images(self))
        )
        clear = button("Clear", "Close these volumes.", self.clear)
        column(*self.boxes, small_buttons(folder, files, clear), on=self)

    @property
    def chosen(self) -> list[Series]:
        return [self.series[at] for at in dict.fromkeys(self.numbers) if at < len(self.series)]

    def add(self, paths: Sequence[Path], replace: bool = False) -> None:
        """A lone volume gives way to two new ones. Bad files leave what is open as it is."""
        if not paths:
            return
        self._waiting = waiting = [*(self._waiting if self.runner.busy else []), *paths]

        def done(found: list[Series]) -> None:
            alone = len(self.series) == 1 and len(found) > 1
            kept = [] if replace or alone else self.series
            series = list({each.frames: each for each in [*kept, *found]}.values())
            first = min(self.numbers[0], len(kept) - 1) if kept else 0
            self._show(series, (first, _partner_of(first, series, len(kept))))
            self.opened.emit(waiting)

        self.runner.run(lambda progress: series_at(waiting, progress=progress), done)

    def clear(self) -> None:
        self.runner.cancel()
        self._show([], (0, 1))

    def set_frames(self, frames: list[ImageRef]) -> None:
        """As a project kept them. A series that has lost a file waits until that is found."""
        lost = {each.path.parent for each in frames if each.stamp == (0, 0)}
        whole, series = [at for at in frames if not (at.slice and at.path.parent in lost)], []
        with suppress(InputError):
            series = list(series_in(as_volumes(whole)))
        places = {frame: number for number, frame in enumerate(frames)}
        self._show(sorted(series, key=lambda each: places[each.frames[0]]), self.numbers, frames)

    def choose(self, numbers: tuple[int, int]) -> None:
        self._show(self.series, numbers, self.frames)

    def _show(
        self, series: list[Series], numbers: tuple[int, int], frames: list[ImageRef] | None = None
    ) -> None:
        self.series, self.numbers = series, numbers
        self.frames = frames or [frame for each in series for frame in each.frames]
        for box, number in zip(self.boxes, numbers, strict=True):
            box.blockSignals(True)
            box.clear()
            box.addItems([f"{each.name} ({len(each.frames)} slices)" for each in series])
            box.setCurrentIndex(number if number < len(series) else -1)
            box.blockSignals(False)
        self.changed.emit()

    def _box_changed(self) -> None:
        first, second = (box.currentIndex() for box in self.boxes)
        self.numbers = max(first, 0), second if second >= 0 else 1
        self.changed.emit()


def _partner_of(first: int, series: Sequence[Series], start: int) -> int:
    """The next from `start` that is not just another time of the first."""

    def scan(number: int) -> object:
        frame = series[number].frames[0]
        return frame.volume or frame.path, frame.slice.series if frame.slice else frame.place.series

    others = (at for at in (*range(start, len(series)), *range(start)) if scan(at) != scan(first))
    return next(others, int(first == 0))
