"""Making two focus frames equally blurred everywhere, so that only movement tells them apart."""

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.filters import enlarge

BOXES = (3, 5, 9, 15, 21)  # applied in turn, they blur by sigmas of 0.8, 1.6, 3.1, 5.3 and 8
WINDOW = (7, 7)  # of every second pixel


def equalise_blur(first: Array, second: Array) -> tuple[Array, Array]:
    """Around each pixel, blur whichever of two roughly aligned frames is sharper."""
    coarse, other_coarse = (cv2.blur(image, (31, 31)) for image in (first, second))
    originals = [first, second * np.float32(coarse.std() / (other_coarse.std() + 1e-6))]
    results = [image.copy() for image in originals]
    least = _mismatch(*originals)
    for side in (0, 1):
        pair, changed = list(originals), np.zeros(first.shape, np.uint8)
        for box in BOXES:
            pair[side] = cv2.blur(pair[side], (box, box))
            mismatch = _mismatch(*pair)
            better = enlarge((mismatch < least).view(np.uint8), 2, first.shape)
            np.minimum(least, mismatch, out=least)
            cv2.copyTo(pair[side], better, results[side])
            changed |= better
        cv2.copyTo(originals[1 - side], changed, results[1 - side])
    return results[0], results[1]


def _mismatch(first: Array, second: Array) -> Array:
    """The local variance of the difference, which a local offset in brightness does not change."""
    difference = first[::2, ::2] - second[::2, ::2]
    return cv2.blur(difference**2, WINDOW) - cv2.blur(difference, WINDOW) ** 2
