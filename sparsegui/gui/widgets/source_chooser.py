"""A drop-down of the input images that loads the chosen one in the background."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox

from sparsegui.files.images.reader import ImageRef
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.picture import Picture, load_picture


class SourceChooser(QComboBox):
    """`picture` is that of source `shown`, which lags behind the choice while that loads."""

    loaded = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.runner = JobRunner(self)
        self.runner.failed.connect(lambda: self._show(None, 0))
        self.picture: Picture | None = None
        self.shown = 0
        self._frames: Sequence[ImageRef] = ()
        self.currentIndexChanged.connect(self.reload)

    def set_frames(self, frames: Sequence[ImageRef], chosen: int) -> None:
        self._frames = frames
        with QSignalBlocker(self):
            self.clear()
            self.addItems([f"{number}  {frame.name}" for number, frame in enumerate(frames, 1)])
            self.setCurrentIndex(chosen if chosen < len(frames) else -1)
        self.runner.cancel()
        self._show(None, 0)
        self.reload()

    def reload(self) -> None:
        if (index := self.currentIndex()) < 0:
            return
        frame = self._frames[index]

        self.runner.run(lambda _: load_picture(frame), lambda picture: self._show(picture, index))

    def _show(self, picture: Picture | None, index: int) -> None:
        self.picture, self.shown = picture, index
        self.loaded.emit()
