"""Two arrays of any depth as planes of grey levels that can be compared."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sparsegui.arrays import Array, full_scale, is_grey
from sparsegui.imaging.filters import fill_holes, shrink
from sparsegui.imaging.levels import LUMA, Range, black_and_white, bulk_range
from sparsegui.imaging.strips import enlarged_rows
from sparsegui.parallel import chunks
from sparsegui.progress import Progress, reporting

STRIP_CELLS = 256
FAINT_COLOUR, FEW_MARKS = 0.02, 0.1  # of the range of values, and of the picture


@dataclass(frozen=True)
class ComparedImage:
    """H×W×C `values`, and their opacity from 0 to 1 unless that is all 1."""

    name: str
    values: Array
    opacity: Array | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape[0], self.values.shape[1]

    @cached_property
    def channels(self) -> int:
        return 1 if is_grey(self.values) else self.values.shape[2]

    @property
    def colourful(self) -> bool:
        """Whether it has colour in more than a few marks."""
        some = np.nan_to_num(self.values[::8, ::8].astype(float))
        return bool(np.mean(np.ptp(some, axis=2) > FAINT_COLOUR * np.ptp(some)) > FEW_MARKS)


@dataclass(frozen=True)
class WorkingView:
    """A source at the working size. Its planes go on smoothly where nothing is `known`."""

    planes: list[Array]
    known: Array

    @property
    def grey(self) -> Array:
        return brightness(self.planes)


def brightness(planes: list[Array]) -> Array:
    weights = LUMA.tolist() if len(planes) == 3 else [1 / len(planes)] * len(planes)
    return np.asarray(sum(weight * plane for weight, plane in zip(weights, planes, strict=True)))


def planes_for(first: ComparedImage, second: ComparedImage) -> int:
    """How many to compare. A coloured mark on a grey picture is a change; a colour copy is not."""
    fewer, more = sorted((first, second), key=lambda each: each.channels)
    marked = (fewer.channels, more.channels) == (1, 3) and not more.colourful
    return more.channels if marked or fewer.channels == more.channels else 1


def scales_of(first: ComparedImage, second: ComparedImage, shared: bool) -> tuple[Range, Range]:
    """The values of black and white in each. Those of one type may have to be `shared`."""
    one, other = (bulk_range(each.values, each.opacity) for each in (first, second))
    if shared and first.values.dtype == second.values.dtype:
        one = other = one | other
    return black_and_white(one, first.values.dtype), black_and_white(other, second.values.dtype)


def view_of(
    source: ComparedImage, ends: Range, factor: int, count: int, progress: Progress
) -> WorkingView:
    """An image as `count` planes, smaller by `factor`. It goes in strips, to make no whole copy."""
    strips, known = [], []
    for rows in reporting(chunks(source.shape[0], STRIP_CELLS * factor), progress, "Reading"):
        values = source.values[rows, :, : source.channels]
        there = np.ones(values.shape[:2], bool)
        if source.opacity is not None:
            there = source.opacity[rows] > 0.5
            values = np.where(there[..., None], values, ends.low)
        levels = ends.to_levels(values.astype(np.promote_types(values.dtype, np.float32)))
        planes = [shrink(at.astype(np.float32), factor) for at in np.moveaxis(levels, 2, 0)]
        strips.append(planes if len(planes) == count else [brightness(planes)] * count)
        known.append(shrink(there * np.uint8(255), factor) == 255)
    whole, mask = [np.vstack(plane) for plane in zip(*strips, strict=True)], np.vstack(known)
    if not mask.all():
        whole = [fill_holes(plane, mask) for plane in reporting(whole, progress, "Reading")]
    return WorkingView(whole, mask)


def as_pixels(
    planes: list[Array], like: ComparedImage, ends: Range, factor: int, progress: Progress
) -> Array:
    """The way back from `view_of`: H×W or H×W×C, of the source's size, type and units."""
    dtype, (height, width) = like.values.dtype, like.shape
    pixels = np.empty((height, width, len(planes)), dtype)
    for rows in reporting(chunks(height, STRIP_CELLS * factor), progress, "Measuring"):
        levels = np.dstack([enlarged_rows(plane, factor, rows, width) for plane in planes])
        values = levels.astype(np.promote_types(dtype, np.float32)) * ends.unit + ends.low
        if dtype.kind != "f":
            values = np.rint(values).clip(np.iinfo(dtype).min, full_scale(dtype))
        pixels[rows] = values
    return pixels[..., 0] if len(planes) == 1 else pixels
