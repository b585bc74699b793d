"""Captioned thumbnails, which load in the background."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from sparsegui.arrays import Array, Colour
from sparsegui.errors import InputError
from sparsegui.files.images.reader import decode_image, frame_at
from sparsegui.gui.dialogs import tip
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.picture import thumbnail_of
from sparsegui.gui.widgets.picture_item import as_qimage
from sparsegui.progress import Progress


@dataclass(frozen=True)
class Thumbnail:
    """The `colour` stands in while there is no picture."""

    caption: str
    colour: Colour
    path: Path | None
    page: int = 0
    encoded: bytes = b""  # a copy, for when the file is gone


class Gallery(QListWidget):
    def __init__(self, name: str, side: int) -> None:
        super().__init__()
        self.thumbnails: Sequence[Thumbnail] = ()
        self._runner = JobRunner(self)
        self.setAccessibleName(name)
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setMovement(QListWidget.Movement.Static)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setIconSize(QSize(side, side * 3 // 4))
        self.setGridSize(self.iconSize() + QSize(12, 2 * self.fontMetrics().lineSpacing() + 10))
        self.setMinimumSize(self.gridSize() + QSize(6, 6))

    def show_thumbnails(self, thumbnails: Sequence[Thumbnail]) -> None:
        self.thumbnails = thumbnails
        self.clear()
        for each in thumbnails:
            blank = QPixmap(self.iconSize())
            blank.fill(QColor(*each.colour).darker(170))
            if not (each.path or each.encoded):
                with QPainter(blank) as painter:
                    painter.setPen(Qt.GlobalColor.white)
                    painter.drawText(blank.rect(), Qt.AlignmentFlag.AlignCenter, "Not kept")
            item = QListWidgetItem(QIcon(blank), each.caption, self)
            item.setSizeHint(self.gridSize())
            item.setToolTip(tip(each.caption.replace("\n", ", ")))
        self._runner.stream(lambda progress: _pictures(thumbnails, progress), self._show_picture)

    def _show_picture(self, loaded: tuple[int, Array]) -> None:
        self.item(loaded[0]).setIcon(QPixmap.fromImage(as_qimage(loaded[1]).copy()))


def _pictures(thumbnails: Sequence[Thumbnail], progress: Progress) -> Iterator[tuple[int, Array]]:
    for number, each in enumerate(thumbnails):
        progress(number / len(thumbnails), "Reading")
        with suppress(InputError):  # then its colour stands in
            path = each.path if each.path and each.path.exists() else None
            image = (
                frame_at(path, each.page).decoded(True).image()
                if path
                else decode_image(each.encoded)
            )
            yield number, thumbnail_of(image)
