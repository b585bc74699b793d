"""A micrograph made ready for analysis: grey levels, without its data bar, and to scale."""

from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.metallography.adjustment import SMALLEST_SIDE, Adjustment
from sparsegui.analysis.metallography.data_bar import field_rows
from sparsegui.arrays import Array, Box, full_scale
from sparsegui.errors import InputError
from sparsegui.imaging.image import Image, PixelSize, Tags
from sparsegui.imaging.levels import WHITE, Range, usual_white
from sparsegui.imaging.pixels import levels_and_range

COARSEST_UNCALIBRATED = 10  # µm: a resolution tag with larger pixels is meant for a printer


@dataclass(frozen=True, eq=False)
class Micrograph:
    """The arrays cover `crop` of an image shaped `shape`.

    `levels` run from 0 to 255. `tints` are red and blue less green, on that scale, if there is
    colour. `ends` are the shares of the type's full scale that 0 and 255 stand for, and `white` is
    the share that the picture's own depth takes. `present` is false at missing pixels, if any.
    """

    name: str
    shape: tuple[int, int]
    crop: Box
    levels: Array
    tints: Array | None
    ends: Range
    present: Array | None
    pixel_size: PixelSize | None
    white: float = 1

    @property
    def window(self) -> tuple[slice, slice]:
        return window_of(self.crop)


def window_of(box: Box) -> tuple[slice, slice]:
    left, top, width, height = box
    return np.s_[top : top + height, left : left + width]


def prepare_micrograph(image: Image, name: str, adjustment: Adjustment | None = None) -> Micrograph:
    crop, pixel_size = (adjustment.crop, adjustment.pixel_size) if adjustment else (None, None)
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
        _tints(image.pixels, window, ends, opacity),
        Range(ends.low / white, ends.high / white),
        None if opacity is None else opacity[window] > 0,
        (pixel_size, pixel_size) if pixel_size else size_in(image.tags),
        usual_white(ends.high, image.pixels.dtype) / white,
    )


def size_in(tags: Tags) -> PixelSize | None:
    size = tags.physical_size
    return size if size and (tags.calibrated or size[0] < COARSEST_UNCALIBRATED) else None


def _tints(
    pixels: Array, window: tuple[slice, slice], ends: Range, opacity: Array | None
) -> Array | None:
    if pixels.ndim == 2:
        return None
    pixels = pixels[window]
    if opacity is not None:
        pixels = np.where(opacity[window][..., None] > 0, pixels, 0)
    tints = np.subtract(pixels[..., ::2], pixels[..., 1:2], dtype=np.float32)
    tints *= WHITE / ends.span
    return tints if tints.any() else None
