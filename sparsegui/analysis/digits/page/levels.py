"""A page's grey levels."""

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.filters import zoomed
from sparsegui.imaging.levels import WHITE
from sparsegui.imaging.pixels import grey_levels, on_paper


def page_levels(pixels: Array, name: str) -> Array:
    """Ink on a transparent ground is laid on the paper that shows it."""
    if pixels.ndim == 3 and pixels.shape[2] in (2, 4) and not pixels[..., -1].any():
        return np.zeros(pixels.shape[:2], np.float32)
    return np.asarray(on_paper(*grey_levels(pixels, name)), np.float32).clip(0, WHITE)


def dark_on_bright(levels: Array) -> Array:
    """Ink is the side to which pixels stray farthest from their surroundings' median.

    Fine detail counts most, or a slip of paper on a dark desk would be taken for the ink.
    """
    small = zoomed(levels, min(1, 600 / max(levels.shape)))[0].clip(0, WHITE).astype(np.uint8)
    widest = int(np.clip(min(small.shape), 15, 121)) | 1
    skew = sum(
        _skew(small, window) / window**3
        for window in (widest, widest // 3 | 1, widest // 9 | 1)
        if window > 4
    )
    return WHITE - levels if skew > 0 else levels


def _skew(pixels: Array, window: int) -> float:
    """Of the narrow things only: the corner of a sheet on a desk strays too."""
    square = np.ones((window, window), np.uint8)
    strays = pixels - cv2.medianBlur(pixels, window).astype(float)
    dark, bright = (
        cv2.morphologyEx(pixels, how, square) for how in (cv2.MORPH_BLACKHAT, cv2.MORPH_TOPHAT)
    )
    return float(np.mean(strays.clip(-dark.astype(float), bright) ** 3))
