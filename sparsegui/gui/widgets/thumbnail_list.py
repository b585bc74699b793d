"""A list of frames with thumbnails. Only those in sight are read."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPaintEvent, QPixmap

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files.images.reader import ImageRef
from sparsegui.gui.dialogs import tip
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.picture import thumbnail_of
from sparsegui.gui.widgets.controls import MOST_ROWS, NameList
from sparsegui.gui.widgets.picture_item import as_qimage
from sparsegui.progress import Progress

SIZE = QSize(44, 33)


class ThumbnailList(NameList):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.icons: dict[ImageRef, QIcon] = {}
        self._frames: Sequence[ImageRef] = ()
        self._runner = JobRunner(self)
        self.setIconSize(SIZE)

    def show_frames(self, frames: Sequence[ImageRef]) -> None:
        self._runner.cancel()
        self._frames, blank = frames, self._icon(None)
        self.icons = {frame: self.icons[frame] for frame in frames if frame in self.icons}
        self.clear()
        for number, frame in enumerate(frames):
            self.addItem(f"{number + 1}  {frame.name}")
            self.item(number).setToolTip(tip(str(frame.path)))
            self.item(number).setIcon(self.icons.get(frame, blank))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        self._load()

    def _load(self) -> None:
        if self._runner.busy or self.count() != len(self._frames):
            return
        room = self.viewport().rect()
        first, last = (self.indexAt(at).row() for at in (room.topLeft(), room.bottomLeft()))
        rows = range(max(first, 0), last + 1 if last >= 0 else min(self.count(), first + MOST_ROWS))
        if wanted := {at: self._frames[at] for at in rows if self._frames[at] not in self.icons}:
            self._runner.stream(
                lambda progress: _thumbnails(wanted, progress), self._take, self._load
            )

    def _take(self, loaded: tuple[int, Array | None]) -> None:
        self.icons[self._frames[loaded[0]]] = icon = self._icon(loaded[1])
        self.item(loaded[0]).setIcon(icon)

    def _icon(self, pixels: Array | None) -> QIcon:
        """All of one size, so that the names line up."""
        canvas = QPixmap(SIZE * 2)  # sharp on a dense screen too
        canvas.fill(Qt.GlobalColor.transparent)
        if pixels is not None:
            smoothly = (
                Qt.AspectRatioMode.KeepAspectRatio,
                Qt.TransformationMode.SmoothTransformation,
            )
            image = as_qimage(pixels).scaled(canvas.size(), *smoothly)
            with QPainter(canvas) as painter:
                painter.drawImage(canvas.rect().center() - image.rect().center(), image)
        icon = QIcon(canvas)
        icon.addPixmap(canvas, QIcon.Mode.Selected)
        return icon


def _thumbnails(
    frames: dict[int, ImageRef], progress: Progress
) -> Iterator[tuple[int, Array | None]]:
    for row, frame in frames.items():
        progress(0, "Reading")
        pixels = None
        with suppress(InputError, MemoryError):  # showing it will say why
            pixels = thumbnail_of(frame.refreshed().decoded(preview=True).image())
        yield row, pixels
