"""A micrograph made ready for analysis: grey levels, without its data bar, and to scale."""

from dataclasses import dataclass, replace

import numpy as np

from sparsegui.analysis.metallography.adjustment import SMALLEST_SIDE, Adjustment
from sparsegui.analysis.metallography.data_bar import field_rows
from sparsegui.arrays import Array, Box, full_scale
from sparsegui.errors import InputError
from sparsegui.imaging.image import Image, PixelSize, Tags
from sparsegui.imaging.levels import WHITE, Range
from sparsegui.imaging.pixels import levels_and_range

COARSEST_UNCALIBRATED = 10  # µm: a resolution tag with larger pixels is meant for a printer
SMALLEST_NO_DATA = 999
NO_DATA_GAP = 2  # times the range of the other values; a real edge has values in between


@dataclass(frozen=True, eq=False)
class Micrograph:
    """The arrays cover `crop` of an image shaped `shape`.

    `levels` run from 0 to 255. `tints` are red and blue less green, on that scale, if there is
    colour. `ends` are the shares of the file's full scale that 0 and 255 stand for. `present` is
    false at transparent pixels, if there are any.
    """

    name: str
    shape: tuple[int, int]
    crop: Box
    levels: Array
    tints: Array | None
    ends: Range
    present: Array | None
    pixel_size: PixelSize | None

    @property
    def window(self) -> tuple[slice, slice]:
        return window_of(self.crop)


def window_of(box: Box) -> tuple[slice, slice]:
    left, top, width, height = box
    return np.s_[top : top + height, left : left + width]


def prepare_micrograph(image: Image, name: str, adjustment: Adjustment | None = None) -> Micrograph:
    crop, pixel_size = (adjustment.crop, adjustment.pixel_size) if adjustment else (None, None)
    image = _without_no_data(image)
    levels, opacity, ends = levels_and_range(image.with_alpha(), name)
    height, width = levels.shape
    if not crop:
        top, rows = (0, image.tags.field_height) if image.tags.field_height else field_rows(levels)
        crop = 0, top, width, rows
    window = window_of(crop)
    rows, columns = levels[window].shape  # it may have been drawn on a larger image
    crop = crop[0], crop[1], columns, rows
    if min(crop[2:]) < SMALLEST_SIDE:
        raise InputError(
            f"{name}: {crop[2]}×{crop[3]} pixels are too few; each side needs {SMALLEST_SIDE}."
        )
    white = full_scale(image.pixels.dtype)
    return Micrograph(
        name,
        (height, width),
        crop,
        np.ascontiguousarray(levels[window], np.float32),
        _tints(image.pixels, window, ends),
        Range(ends.low / white, ends.high / white),
        None if opacity is None else opacity[window] > 0,
        (pixel_size, pixel_size) if pixel_size else size_in(image.tags),
    )


def size_in(tags: Tags) -> PixelSize | None:
    size = tags.physical_size
    return size if size and (tags.calibrated or size[0] < COARSEST_UNCALIBRATED) else None


def _without_no_data(image: Image) -> Image:
    """Float images often mark a gap by one value far from all the others, such as −9999."""
    pixels = image.pixels
    if pixels.dtype.kind != "f":
        return image
    for extreme in (np.fmin, np.fmax):
        if abs(mark := float(extreme.reduce(pixels, axis=None))) >= SMALLEST_NO_DATA:
            rest = np.where(pixels == mark, np.nan, pixels)
            low, high = (float(each.reduce(rest, axis=None)) for each in (np.fmin, np.fmax))
            if low < high and max(low - mark, mark - high) > NO_DATA_GAP * (high - low):
                pixels = rest
    return replace(image, pixels=pixels)


def _tints(pixels: Array, window: tuple[slice, slice], ends: Range) -> Array | None:
    if pixels.ndim == 2:
        return None
    tints = np.subtract(pixels[window][..., ::2], pixels[window][..., 1:2], dtype=np.float32)
    tints *= WHITE / ends.span
    return np.nan_to_num(tints, copy=False, posinf=0, neginf=0) if tints.any() else None
