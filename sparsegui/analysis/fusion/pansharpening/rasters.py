"""The sources as measurements: bands of values on a grid, some of them missing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.missing import opacity_of

Window = tuple[slice, slice]


@dataclass(frozen=True)
class Band:
    """H×W values as they were stored. `missing` is None where all are there."""

    values: Array
    missing: Array | None = None

    def part(self, window: Window) -> "Band":
        return Band(self.values[window], None if self.missing is None else self.missing[window])

    @property
    def known(self) -> Array | None:
        """None if every value is."""
        return None if self.missing is None or not self.missing.any() else ~self.missing


def bands_of(
    values: Array, alpha: Array | None = None, no_data: float | None = None
) -> tuple[Band, ...]:
    """Of H×W×C values. As in GDAL, a `no_data` mark counts in each band by itself."""
    if alpha is not None:
        absent: Array | None = alpha == 0
    else:
        absent = _collar(values) if no_data is None else None
    bands = []
    for plane in np.moveaxis(values, 2, 0):
        with np.errstate(over="ignore"):  # a float is compared in the file's own precision
            marked = _gaps(plane) if no_data is None else plane == no_data
        unusable = ~np.isfinite(plane) if plane.dtype.kind == "f" and no_data is not None else None
        found = absent, marked, unusable
        masks = [mask for mask in found if mask is not None and mask.any()]
        bands.append(Band(plane, reduce(np.logical_or, masks) if masks else None))
    return tuple(bands)


def _gaps(plane: Array) -> Array | None:
    opacity = opacity_of(plane, None)
    return None if opacity is None else opacity == 0


def _collar(values: Array) -> Array | None:
    """The zeros around a scene that was turned north, which many files do not declare."""
    height, width = values.shape[:2]
    corners = [(x, y) for x in (0, width - 1) for y in (0, height - 1) if not values[y, x].any()]
    if not corners:
        return None
    recorded = np.ascontiguousarray(values.any(axis=2)).view(np.uint8)
    for x, y in corners:
        if not recorded[y, x]:
            cv2.floodFill(recorded, None, (x, y), (2,))
    return np.asarray(recorded == 2)


def grown(window: Window, margin: int, shape: Sequence[int]) -> Window:
    rows, columns = (
        slice(max(at.start - margin, 0), min(at.stop + margin, side))
        for at, side in zip(window, shape, strict=True)
    )
    return rows, columns


def within(window: Window, larger: Window) -> Window:
    rows, columns = (
        slice(at.start - around.start, at.stop - around.start)
        for at, around in zip(window, larger, strict=True)
    )
    return rows, columns


def joined(first: Window, second: Window) -> Window:
    rows, columns = (
        slice(min(one.start, other.start), max(one.stop, other.stop))
        for one, other in zip(first, second, strict=True)
    )
    return rows, columns
