"""Video files, a frame at a time."""

import os
from pathlib import Path

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files.access import reading
from sparsegui.imaging.image import check_size
from sparsegui.progress import Progress

os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # we name the trouble in our own words

import cv2

cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)


class Video:
    """Headers guess the count and seeking is inexact, so both step through the frames."""

    def __init__(self, path: Path, progress: Progress) -> None:
        self.path, self.count = path, 0
        with reading(path, "video"):
            self._rewind()
            sides = cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT
            check_size(*(int(self._capture.get(side)) for side in sides))
        promised = self._capture.get(cv2.CAP_PROP_FRAME_COUNT)
        while self._capture.grab():
            self.count += 1
            progress(min(self.count / max(promised, 1), 1), "Counting the frames")
        if not self.count:
            raise InputError(f"{path}: this is no video that can be read.")
        self.position = self.count  # of the next frame
        short = f"The video promises {promised:.0f} frames, but only {self.count} can be read."
        self.notes = [short] if self.count < 0.9 * promised - 1 else []

    def read(self, number: int, progress: Progress) -> Array:
        """8-bit RGB."""
        if number < self.position:
            self._rewind()
        while self.position <= number:
            progress(self.position / (number + 1), "Winding the video")
            self._capture.grab()
            self.position += 1
        found, frame = self._capture.retrieve()
        if not found:
            raise InputError(f"{self.path}: frame {number + 1} cannot be read.")
        return cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)

    def _rewind(self) -> None:
        self._capture = cv2.VideoCapture(str(self.path.absolute()), cv2.CAP_FFMPEG)
        self.position = 0
