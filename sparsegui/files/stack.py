"""One series of a file or a DICOM folder, with named axes, read a frame at a time."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from numbers import Integral
from pathlib import Path
from typing import Any, overload

import numpy as np

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files.folders import images_in
from sparsegui.files.images.grouping import as_volumes, with_one_balance
from sparsegui.files.images.planes import Place
from sparsegui.files.images.reader import ImageRef, list_frames
from sparsegui.imaging.channels import Channel, channels_of
from sparsegui.imaging.image import Image, Tags
from sparsegui.imaging.missing import opacity_of


@dataclass(frozen=True)
class Stack(Sequence[Image]):
    """Its items are the frames, time after time. `series` has the name of each in the file."""

    frames: Sequence[ImageRef] = field(repr=False)
    series: tuple[str, ...] = ("",)

    def __len__(self) -> int:
        return len(self.frames)

    @overload
    def __getitem__(self, index: int) -> Image: ...

    @overload
    def __getitem__(self, index: slice) -> "Stack": ...

    def __getitem__(self, index: int | slice) -> "Image | Stack":
        if isinstance(index, slice):
            return Stack(self.frames[index], self.series)
        return self.frames[index].read()

    @property
    def sizes(self) -> dict[str, int]:
        times, planes = ({*each} for each in zip(*self._places, strict=True))
        shape = len(times), len(planes), *self._first[0]
        return dict(zip(("time", "depth", "y", "x", "channel"), shape, strict=True))

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._first[1]

    @property
    def tags(self) -> Tags:
        """Those of the first frame."""
        return self._first[2]

    @property
    def channels(self) -> tuple[Channel, ...]:
        return self.tags.channels or channels_of(self.sizes["channel"])

    @property
    def time_step(self) -> float | None:
        """In seconds, if the file says and the times that were chosen are evenly spaced."""
        return _spaced(self.tags.time_step, {each.place.time for each in self.frames})

    @cached_property
    def spacing(self) -> tuple[float | None, float | None, float | None]:
        """In µm along x, y and z. Slices' positions go before their stated thickness."""
        across, down = self.tags.physical_size or (None, None)
        first, step = self.frames[0], self.tags.plane_step
        last = [each for each in self.frames if each.place.time == first.place.time][-1]
        if (
            self.tags.modality
            and self.tags.position
            and (far := last.place.plane - first.place.plane)
        ):
            end = last.decoded().tags.position
            step = abs(end.level - self.tags.position.level) / far if end else step
        return across, down, _spaced(step, {each.place.plane for each in self.frames})

    def plane(self, depth: int = 0, time: int = 0) -> np.ma.MaskedArray[Any, Any]:
        """Y×X×channel, with the missing pixels masked."""
        if (time, depth) not in self._places:
            raise IndexError(f"there is no plane {depth} at time {time}")
        values, alpha, _ = self._places[time, depth].decoded().parts()
        opacity = opacity_of(values, alpha)
        mask: Array | bool = opacity is not None and np.broadcast_to(
            opacity[..., None] == 0, values.shape
        )
        return np.ma.MaskedArray(values, np.ma.nomask if opacity is None else mask)

    @cached_property
    def _places(self) -> dict[tuple[int, int], ImageRef]:
        return {(each.place.time, each.place.plane): each for each in self.frames}

    @cached_property
    def _first(self) -> tuple[tuple[int, ...], np.dtype[Any], Tags]:
        values, _, tags = self.frames[0].decoded().parts()
        return values.shape, values.dtype, tags


def _spaced(step: float | None, chosen: set[int]) -> float | None:
    """The step between the chosen frames of an axis, unless it is uneven."""
    strides = set(np.diff(sorted(chosen)).tolist()) or {1}
    return step * strides.pop() if step and len(strides) == 1 else None


def read_stack(path: str | os.PathLike[str], series: int = 0) -> Stack:
    """One series of a file or a folder, counted from 0. No pixels are read until they are used."""
    found = stacks_of(Path(path))
    if not (isinstance(series, Integral) and 0 <= series < len(found)):
        raise InputError(f"{path}: it has {len(found)} series, counted from 0.")
    return found[series]


def stacks_of(path: Path) -> list[Stack]:
    """Each series of a file or folder. A folder of plain pictures is one, a plane a picture."""
    if path.is_dir():
        frames = with_one_balance(
            as_volumes([at for file in images_in(path) for at in list_frames(file)])
        )
        loose = [each for each in frames if not each.volume]
        after = len({each.place.series for each in frames if each.volume})
        frames = [each for each in frames if each.volume]
        frames += [replace(each, place=Place(after, plane=n)) for n, each in enumerate(loose)]
    else:
        frames = list_frames(path)
        if layers := frames[0].layers:  # a thermal camera's measurements come before its picture
            frames = [*layers, replace(frames[0], place=Place(len(layers), series_name="picture"))]
    series = [list(own) for _, own in groupby(frames, lambda each: each.place.series)]
    names = tuple(own[0].place.series_name for own in series)
    return [Stack(own, names) for own in series]
