"""Frames from image files or a video, as grey levels on one scale. Few are in memory at once."""

import threading
from collections.abc import Sequence
from functools import cached_property, reduce
from operator import or_
from pathlib import Path
from typing import Any

import numpy as np

from sparsegui.analysis.change.simulation import some_early
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files import VIDEO_SUFFIXES
from sparsegui.files.images.grouping import Picks, with_one_balance
from sparsegui.files.images.reader import frame_source
from sparsegui.files.provenance import file_source
from sparsegui.files.video import Video
from sparsegui.imaging.image import Image
from sparsegui.imaging.levels import black_and_white, bulk_range, luma
from sparsegui.imaging.missing import opacity_of
from sparsegui.progress import Progress, silent
from sparsegui.workflows.inputs import list_stack

KEPT_BYTES = 1 << 30


class Footage(Sequence[Any]):
    """The first frames set the size and the scale. `progress` is the reading job's."""

    def __init__(
        self, paths: Sequence[Path], progress: Progress = silent, picks: Picks | None = None
    ) -> None:
        videos = [path for path in paths if path.suffix.lower() in VIDEO_SUFFIXES]
        if videos and len(paths) > 1:
            raise InputError(f"{videos[0]}: open a video on its own.")
        self._video = Video(videos[0], progress) if videos else None
        self._frames = (
            [] if videos else with_one_balance(list_stack(paths, picks or {}, "time", progress))
        )
        self.files = videos or [frame.path for frame in self._frames]
        self.folders = [path for path in paths if path.is_dir()]
        self.progress, self.keep = progress, 3
        self._kept: dict[int, Array] = {}
        self._lock = threading.Lock()
        self._tags = (first := self._read(0)).tags
        self.shape, self._dtype = first.pixels.shape[:2], first.pixels.dtype
        self.geometry = first.tags.geometry()
        bulks = (bulk_range(*self._checked(at)) for at in some_early(len(self)))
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
                    self._kept[at] = self._filled(at)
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

    def _levels(self, number: int) -> tuple[Array, Array | None]:
        """And where they are missing."""
        pixels, opacity = self._checked(number)
        if opacity is None:
            return self.ends.to_levels(luma(pixels)), None
        gaps = opacity == 0
        return self.ends.to_levels(np.where(gaps, np.float32(self.ends.low), luma(pixels))), gaps

    def _filled(self, number: int) -> Array:
        """A missing pixel stays as it last was, so that no change is seen there."""
        levels, gaps = self._levels(number)
        if gaps is not None:
            start, first_seen = self._start
            np.copyto(levels, start, where=gaps)
            gaps &= first_seen < number
            while gaps.any():
                number -= 1
                earlier, own = (
                    (self._kept[number], None) if number in self._kept else self._levels(number)
                )
                np.copyto(levels, earlier, where=gaps if own is None else gaps & ~own)
                gaps &= False if own is None else own
        return levels

    @cached_property
    def _start(self) -> tuple[Array, Array]:
        """Each pixel as it is first seen, and in which frame that is."""
        start, first_seen = (
            np.zeros(self.shape, np.float32),
            np.full(self.shape, len(self), np.int32),
        )
        for number in range(len(self)):
            self.progress(0, "Reading")
            levels, gaps = self._levels(number)
            new = (first_seen > number) & (True if gaps is None else ~gaps)
            start[new], first_seen[new] = levels[new], number
            if first_seen.max() <= number:
                break
        return start, first_seen

    def _checked(self, number: int) -> tuple[Array, Array | None]:
        """On the first frame's scale. Bands count alike, whatever colours they are shown in."""
        pixels, name = (image := self._read(number)).pixels, self.name(number)
        if pixels.shape[:2] != self.shape:
            raise InputError(
                f"{name}: is {pixels.shape[1]}×{pixels.shape[0]} pixels and {self.name(0)} is "
                f"{self.shape[1]}×{self.shape[0]}; frames must be of one size."
            )
        if pixels.dtype != self._dtype and not (image.tags.modality and self._tags.modality):
            raise InputError(
                f"{name}: has {pixels.dtype} pixels and {self.name(0)} has {self._dtype}; frames "
                "must be of one depth."
            )
        opacity = opacity_of(image.values, image.alpha)
        with np.errstate(invalid="ignore", over="ignore"):
            if image.bands is not None:
                pixels = image.bands.mean(axis=2, dtype=np.float32)
            (slope, intercept), (own_slope, own_intercept) = self._tags.rescale, image.tags.rescale
            if (slope, intercept) != (own_slope, own_intercept):
                pixels = (pixels * np.float32(own_slope) + (own_intercept - intercept)) / slope
        return pixels, opacity
