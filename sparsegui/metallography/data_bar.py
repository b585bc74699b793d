"""Finding the strip of text that a microscope prints under its picture."""

import numpy as np

from sparsegui.arrays import Array

TALLEST = 0.3  # of the image
SHORTEST = 8  # rows
RINGING = 14  # grey levels that JPEG may add beside a sharp edge
SAME = 2  # grey levels


def field_height(levels: Array) -> int:
    """The rows above the data bar: all of them, if there is none.

    A bar starts abruptly with an even row, and has a noiseless ground that the picture lacks.
    """
    height = len(levels)
    first = max(1, int(height * (1 - TALLEST)))
    strip = levels[first - 1 :, :: max(1, levels.shape[1] // 1024)]
    near = np.abs(strip - np.median(strip, axis=1, keepdims=True)) <= RINGING
    for row in np.flatnonzero(near.mean(axis=1)[1 : 1 - SHORTEST] > 0.9) + 1:
        abrupt = np.mean(np.abs(strip[row] - strip[row - 1]) > RINGING) > 0.4
        if abrupt and _is_bar(strip[row:], levels[: first - 1 + row]):
            return int(first - 1 + row)
    return height


def _is_bar(block: Array, picture: Array) -> bool:
    ground, step = np.median(block), max(1, max(picture.shape) // 512)
    plain = np.mean(np.abs(block - ground) <= SAME)
    picture = picture[::step, ::step]
    if plain < 0.5 or np.mean(np.abs(picture - ground) <= SAME) > 0.6 * plain:
        return False
    # In a noiseless drawing, an even strip with nothing printed on it is one of the phases.
    return bool(plain < 0.995 or np.mean(np.abs(np.diff(picture)) < 0.5) < 0.7)
