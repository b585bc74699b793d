"""A picture's brightness, small enough to keep for every frame of a deep stack."""

from sparsegui.arrays import Array
from sparsegui.imaging.alignment.likeness import THUMBNAIL_SIDE, reduce
from sparsegui.imaging.filters import shrink
from sparsegui.imaging.levels import luma


def thumbnail_of(pixels: Array) -> Array:
    """Float32 in the pixels' own units, at most `THUMBNAIL_SIDE` pixels a side."""
    while max(pixels.shape[:2]) >= 4 * THUMBNAIL_SIDE and min(pixels.shape[:2]) > 1:
        # Halving is several times quicker than one large step.
        pixels = shrink(pixels[: len(pixels) // 2 * 2, : pixels.shape[1] // 2 * 2], 2)
    return reduce(luma(pixels), max(1, max(pixels.shape[:2]) / THUMBNAIL_SIDE))
