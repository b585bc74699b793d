"""A picture's brightness, small enough to keep for every frame of a deep stack."""

from sparsegui.arrays import Array
from sparsegui.imaging.alignment.likeness import THUMBNAIL_SIDE, reduce
from sparsegui.imaging.filters import shrink
from sparsegui.imaging.levels import luma

FULL_SIZED = 16  # thumbnails; more share the room of so many
SMALLEST_SIDE = 16


def thumbnail_of(pixels: Array, among: int = 1) -> Array:
    """Float32 in the pixels' own units. `among` many it is smaller, so that memory stays flat."""
    side = max(SMALLEST_SIDE, THUMBNAIL_SIDE * min(1, (FULL_SIZED / among) ** 0.5))
    while max(pixels.shape[:2]) >= 4 * side and min(pixels.shape[:2]) > 1:
        # Halving is several times quicker than one large step.
        pixels = shrink(pixels[: len(pixels) // 2 * 2, : pixels.shape[1] // 2 * 2], 2)
    return reduce(luma(pixels), max(1, max(pixels.shape[:2]) / side))
