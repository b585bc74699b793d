"""The rising curve that takes one exposure's levels to another's."""

from collections.abc import Sequence

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.levels import WHITE

LEVELS = np.arange(256)
OTHER_EXPOSURE = 1.15  # a ratio of mean levels


def whole_levels(levels: Array) -> Array:
    return np.asarray(np.rint(levels).clip(0, WHITE), np.uint8)


def histogram(picture: Array, mask: Array | None = None) -> Array:
    """Of one channel of whole levels."""
    mask = None if mask is None else mask.view(np.uint8)
    return cv2.calcHist([picture], [0], mask, [256], [0, 256]).ravel().astype(np.float64)


def tone_curve(counts: Array, other_counts: Array) -> Array:
    """For each level of one histogram, the level of equal rank in the other.

    It needs no alignment (Grossberg and Nayar 2003).
    """
    # A trace in every bin carries the curve smoothly through levels that do not occur.
    own, other = (each / max(each.sum(), 1) + 1e-7 for each in (counts, other_counts))
    return np.asarray(np.interp(own.cumsum() - own / 2, other.cumsum() - other / 2, LEVELS))


def common_tones(counts: Array, other_counts: Array) -> tuple[Array, Array]:
    """Curves that take both to one scale: at each tone, that of the one with less contrast."""
    other = np.minimum(np.diff(tone_curve(other_counts, counts), prepend=0), 1).cumsum()
    return np.interp(tone_curve(counts, other_counts), LEVELS, other), other


def equalised(first: Array, second: Array) -> tuple[Array, Array]:
    """Two grey exposures in the same tones, each with only the contrast that both recorded.

    What one has lost in black or white is flat in the other too, so only movement differs.
    """
    first, second = whole_levels(first), whole_levels(second)
    curves = common_tones(histogram(first), histogram(second))
    low, high = curves[0][[first.min(), first.max()]]
    gain = WHITE / max(high - low, WHITE / 4)
    one, other = (((each.clip(low, high) - low) * gain).astype(np.float32) for each in curves)
    return cv2.LUT(first, one), cv2.LUT(second, other)


def comparable(pair: Sequence[Array]) -> Sequence[Array]:
    """The pair itself, or equalised if one is clearly darker."""
    darker, brighter = sorted(float(each.mean()) for each in pair)
    return equalised(pair[0], pair[1]) if brighter > OTHER_EXPOSURE * darker else pair
