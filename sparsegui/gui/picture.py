"""Images made ready for the screen. Building one is slow and needs no Qt, so jobs do it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sparsegui.arrays import Array, full_scale
from sparsegui.features.filters import shrink
from sparsegui.features.levels import WHITE, black_and_white, bulk_range
from sparsegui.files.images.model import Image

SMALLEST_SIDE = 256
OVERLAY_ALPHA = 120


@dataclass(frozen=True)
class Picture:
    """`levels` are 8-bit grey, RGB or RGBA copies, each half the size of the one before.

    `values` are the true pixels, and `pixel_size` is in µm.
    """

    levels: list[Array]
    values: Array
    pixel_size: tuple[float, float] | None = None


def picture_of(image: Image) -> Picture:
    shown = image.pixels
    if shown.dtype != np.uint8:
        levels = black_and_white(bulk_range(shown), shown.dtype)
        shown = np.empty(shown.shape, np.uint8)
        for target, row in zip(shown, image.pixels, strict=True):
            scaled = (row.astype(np.float32) - levels.low) * (WHITE / levels.span) + 0.5
            target[:] = np.fmin(np.fmax(scaled, 0), WHITE)
    if image.alpha is not None:
        alpha = (image.alpha * np.float32(WHITE / full_scale(image.alpha.dtype))).astype(np.uint8)
        shown = np.dstack([shown] * (3 if shown.ndim == 2 else 1) + [alpha])
    return Picture(_halvings(shown), image.pixels, image.tags.physical_size)


def overlay_of(labels: Array, colours: Sequence[tuple[int, int, int]]) -> Picture:
    table = np.array([(*colour, OVERLAY_ALPHA) for colour in colours], np.uint8)
    return Picture(_halvings(table[labels]), labels)


def _halvings(shown: Array) -> list[Array]:
    levels = [np.ascontiguousarray(shown)]
    while max(levels[-1].shape[:2]) > SMALLEST_SIDE:
        levels.append(shrink(levels[-1], 2))
    return levels
