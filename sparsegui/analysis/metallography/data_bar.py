"""Finding the strip of text that a microscope prints under or over its picture."""

import numpy as np
from scipy import ndimage

from sparsegui.arrays import Array

TALLEST = 0.3  # of the image
SHORTEST = 8  # rows
RINGING = 14  # grey levels that JPEG may add beside a sharp edge
PRINT_CONTRAST = 60  # grey levels
SAME = 2  # grey levels


def field_rows(levels: Array) -> tuple[int, int]:
    """The first row of the picture itself, and how many it has."""
    bottom = _rows_above_bar(levels)
    height = _rows_above_bar(levels[:bottom][::-1])
    return bottom - height, height


def _rows_above_bar(levels: Array) -> int:
    """The rows above a data bar: all of them, if there is none.

    A bar starts abruptly with an even row, and has print on a noiseless ground of its own.
    """
    height = len(levels)
    first = max(1, int(height * (1 - TALLEST)))
    strip = levels[first - 1 :, :: max(1, levels.shape[1] // 1024)]
    near = np.abs(strip - np.median(strip, axis=1, keepdims=True)) <= RINGING
    for row in np.flatnonzero(near.mean(axis=1)[1 : 1 - SHORTEST] > 0.9) + 1:
        step = np.abs(strip[row] - strip[row - 1])
        exact = np.mean(strip[row] == np.median(strip[row])) > 0.97
        abrupt = np.mean(step > (0 if exact else RINGING)) > 0.4
        if abrupt and _is_bar(strip[row:], levels[: first - 1 + row]):
            return int(first - 1 + row)
    return height


def _is_bar(block: Array, picture: Array) -> bool:
    ground, step = np.median(block), max(1, max(picture.shape) // 512)
    plain, picture = np.mean(np.abs(block - ground) <= SAME), picture[::step, ::step]
    if (
        plain < 0.5
        or np.mean(np.diff(block) == 0) < 0.35
        or np.mean(picture == ground) > 0.6 * plain
    ):
        return False
    marks = ndimage.label(np.abs(block - ground) > PRINT_CONTRAST)[1]
    # In a noiseless drawing, a strip with a mark or two is one of the phases.
    return bool(marks >= (1 if np.mean(np.diff(picture) == 0) < 0.7 else 4))
