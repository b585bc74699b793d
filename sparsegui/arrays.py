"""Facts about pixel arrays that every layer needs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Box = tuple[int, int, int, int]  # left, top, width and height
Window = tuple[slice, slice]  # rows and columns
Colour = tuple[int, int, int]

LARGEST_WEIGHT = 1e12  # products of larger ones overflow in single precision


def full_scale(dtype: np.dtype[Any]) -> float:
    """The value of white, and of opaque alpha."""
    return int(np.iinfo(dtype).max) if dtype.kind in "iu" else 1


def window_of(box: Box) -> Window:
    left, top, width, height = box
    return np.s_[top : top + height, left : left + width]


def is_grey(pixels: Array) -> bool:
    """Whether the image has one channel, or three that are equal."""
    if pixels.ndim == 2:
        return True
    # A glance at a few pixels settles it for nearly every colour image.
    return all(
        np.array_equal(sample[..., 0], sample[..., channel], equal_nan=sample.dtype.kind == "f")
        for sample in (pixels[::16, ::16], pixels)
        for channel in range(1, pixels.shape[2])
    )
