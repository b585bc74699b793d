"""Frames from image files or a video, as grey levels on one scale. Few are in memory at once."""

import threading
from collections.abc import Sequence
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Any

import numpy as np

from sparsegui.analysis.change.simulation import some_early
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files import VIDEO_SUFFIXES
from sparsegui.files.images.reader import frame_source
from sparsegui.files.provenance import file_source
from sparsegui.files.video import Video
from sparsegui.imaging.image import Image
from sparsegui.imaging.levels import black_and_white, bulk_range, luma
from sparsegui.progress import Progress, silent
from sparsegui.workflows.inputs import list_inputs

KEPT_BYTES = 1 << 30


class Footage(Sequence[Any]):
    """The first frames set the size and the scale. `progress` is the reading job's."""

    def __init__(self, paths: Sequence[Path], progress: Progress = silent) -> None:
        videos = [path for path in paths if path.suffix.lower() in VIDEO_SUFFIXES]
        if videos and len(paths) > 1:
            raise InputError(f"{videos[0]}: open a video on its own.")
        self._video = Video(videos[0], progress) if videos else None
        self._frames = [] if videos else list_inputs(paths, progress)
        self.files = videos or [frame.path for frame in self._frames]
        self.folders = [path for path in paths if path.is_dir()]
        self.progress, self.keep = progress, 3
        self._kept: dict[int, Array] = {}
        self._lock = threading.Lock()
        first = self._read(0)
        self.shape, self._dtype = first.pixels.shape[:2], first.pixels.dtype
        self.pixel_size = first.tags.physical_size
        bulks = (bulk_range(self._checked(number)) for number in some_early(len(self)))
        self.ends = black_and_white(reduce(or_, bulks), self._dtype)
        self.notes = self._video.notes if self._video else []

    def __len__(self) -> int:
        return self._video.count if self._video else len(self._frames)

    def __getitem__(self, number: Any) -> Any:
        with self._lock:
            if number not in self._kept:
                # On the way through a video, keep the frames that a lag will come back for.
                reached = self._video.position - 1 if self._video else number
                if self._video and number <= reached:
                    self._kept, reached = {}, -1
                for at in range(min(max(reached + 1, number - self.keep + 1), number), number + 1):
                    self._kept[at] = self.ends.to_levels(luma(self._checked(at)))
                    room = min(self.keep, KEPT_BYTES // self._kept[at].nbytes)
                    if len(self._kept) > max(2, room):
                        del self._kept[next(iter(self._kept))]
            return self._kept[number]

    def name(self, number: int) -> str:
        return f"frame {number + 1}" if self._video else self._frames[number].name

    def sources(self, numbers: Sequence[int]) -> list[dict[str, Any]]:
        if self._video:
            return [file_source(self._video.path)]
        return [frame_source(self._frames[number]) for number in numbers]

    def _read(self, number: int) -> Image:
        if self._video:
            return Image(self._video.read(number, self.progress))
        return self._frames[number].read()

    def _checked(self, number: int) -> Array:
        pixels, name = self._read(number).pixels, self.name(number)
        if pixels.shape[:2] != self.shape:
            raise InputError(
                f"{name}: is {pixels.shape[1]}×{pixels.shape[0]} pixels and {self.name(0)} is "
                f"{self.shape[1]}×{self.shape[0]}; frames must be of one size."
            )
        if pixels.dtype != self._dtype:
            raise InputError(
                f"{name}: has {pixels.dtype} pixels and {self.name(0)} has {self._dtype}; frames "
                "must be of one depth."
            )
        if pixels.dtype.kind == "f" and not np.isfinite(pixels).all():
            raise InputError(
                f"{name}: some of its pixels are not numbers, so no change is known there."
            )
        return pixels
