"""The rising curve that takes one exposure's levels to another's."""

import cv2
import numpy as np

from sparsegui.analysis.fusion.sources import Sources
from sparsegui.arrays import Array
from sparsegui.imaging.levels import WHITE

LEVELS = np.arange(256)


def whole_levels(levels: Array) -> Array:
    return np.asarray(np.rint(levels).clip(0, WHITE), np.uint8)


def thumbnail(sources: Sources, index: int) -> Array:
    """In levels, on one scale for all the sources."""
    return sources.shared_levels(index).to_levels(sources.facts[index].thumbnail).clip(0, WHITE)


def dark_to_bright(sources: Sources) -> list[int]:
    return sorted(range(len(sources)), key=lambda index: float(thumbnail(sources, index).mean()))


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


def equalised(first: Array, second: Array) -> tuple[Array, Array]:
    """Two grey exposures in the same tones, each with only the contrast that both recorded.

    What one has lost in black or white is flat in the other too, so only movement differs.
    """
    first, second = whole_levels(first), whole_levels(second)
    counts = histogram(first), histogram(second)
    curves = []
    for own, other in (counts, counts[::-1]):
        steps = np.minimum(np.diff(tone_curve(own, other), prepend=0), 1)
        curves.append(steps.cumsum())
    forward = np.interp(tone_curve(*counts), LEVELS, curves[1])
    low, high = forward[[first.min(), first.max()]]
    gain = WHITE / max(high - low, WHITE / 4)
    one, two = (
        ((at.clip(low, high) - low) * gain).astype(np.float32) for at in (forward, curves[1])
    )
    return cv2.LUT(first, one), cv2.LUT(second, two)
