"""Images made ready for the screen. Building one is slow and needs no Qt, so jobs do it."""

from collections.abc import Sequence

import numpy as np

from sparsegui.arrays import Array, full_scale
from sparsegui.features.colours import BRIGHTER, DARKER
from sparsegui.features.filters import shrink
from sparsegui.features.levels import WHITE, black_and_white, bulk_range
from sparsegui.files.images.model import Image, PixelSize
from sparsegui.gui.widgets.picture_item import Picture

SMALLEST_SIDE = 256
OVERLAY_ALPHA = 120


def picture_of(image: Image, like: Array | None = None) -> Picture:
    """Deep pixels get their own black and white, or those that `like` would."""
    shown = image.pixels
    if shown.dtype != np.uint8:
        levels = black_and_white(bulk_range(shown if like is None else like), shown.dtype)
        shown = np.empty(shown.shape, np.uint8)
        for target, row in zip(shown, image.pixels, strict=True):
            scaled = (row.astype(np.float32) - levels.low) * (WHITE / levels.span) + 0.5
            target[:] = np.fmin(np.fmax(scaled, 0), WHITE)
    if image.alpha is not None:
        alpha = (image.alpha * np.float32(WHITE / full_scale(image.alpha.dtype))).astype(np.uint8)
        shown = np.dstack([shown] * (3 if shown.ndim == 2 else 1) + [alpha])
    return Picture(_halvings(shown), image.pixels, image.tags.physical_size)


def overlay_of(
    labels: Array, colours: Sequence[tuple[int, int, int]], alpha: int = OVERLAY_ALPHA
) -> Picture:
    """Labels past the colours, up to 255, stay clear."""
    table = np.zeros((max(256, len(colours)), 4), np.uint8)
    table[: len(colours)] = [(*colour, alpha) for colour in colours]
    return Picture(_halvings(table[labels]), labels)


def veil_of(strength: Array, colour: tuple[int, int, int]) -> Picture:
    """One colour, as opaque as the 8-bit `strength`."""
    table = np.array([(*colour, alpha) for alpha in range(256)], np.uint8)
    return Picture(_halvings(table[strength]), strength)


def _halvings(shown: Array) -> list[Array]:
    levels = [np.ascontiguousarray(shown)]
    while max(levels[-1].shape[:2]) > SMALLEST_SIDE:
        levels.append(shrink(levels[-1], 2))
    return levels


def difference_picture(first: Array, second: Array) -> Picture:
    """Mid-grey where the two are equal, with the contrast stretched to show the rest."""
    difference = np.nan_to_num(np.subtract(first, second, dtype=np.float32), copy=False)
    spread = 4 * float(difference[::3, ::3].std(dtype=float)) or 1
    shown = np.empty(difference.shape, np.uint8)
    for target, row in zip(shown, difference, strict=True):
        target[:] = (128 + 127 * row / spread).clip(0, WHITE)
    return Picture(_halvings(shown), difference)


def signed_picture(values: Array, reach: float, pixel_size: PixelSize | None) -> Picture:
    """Pale where it is 0, and of full colour at ± `reach`."""
    stops = np.array([DARKER, (245, 245, 245), BRIGHTER])
    table = np.column_stack([np.interp(range(256), (0, 127.5, 255), each) for each in stops.T])
    places = np.rint(127.5 + values * np.float32(127.5 / reach)).clip(0, 255).astype(np.uint8)
    return Picture(_halvings(table.astype(np.uint8)[places]), values, pixel_size)


def levels_picture(levels: Array) -> Picture:
    return Picture(_halvings(np.rint(levels).clip(0, WHITE).astype(np.uint8)), levels)
