"""Images made ready for the screen. Building one is slow and needs no Qt, so jobs do it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyqtgraph as pg

from sparsegui import engine
from sparsegui.arrays import Array, Colour, full_scale
from sparsegui.files.images.reader import ImageRef
from sparsegui.imaging.colours import BRIGHTER, DARKER, DISTINCT
from sparsegui.imaging.identity import PictureId
from sparsegui.imaging.image import Image, PixelSize

SMALLEST_SIDE = 256
OVERLAY_ALPHA = 120


@dataclass(frozen=True)
class Picture:
    """`levels` are 8-bit grey, RGB or RGBA copies, each half the size of the one before.

    `values` are the true pixels, and `pixel_size` is in µm. A `crisp` picture is never smoothed.
    """

    levels: list[Array]
    values: Array
    pixel_size: tuple[float, float] | None = None
    crisp: bool = False
    identity: PictureId = PictureId()  # if it is a file's


def load_picture(frame: ImageRef) -> Picture:
    image = frame.refreshed().read()
    return replace(picture_of(image), identity=frame.identify(image))


def picture_of(image: Image, like: Array | None = None) -> Picture:
    """Deep pixels get their own black and white, or those that `like` would."""
    shown = image.pixels
    if shown.dtype != np.uint8:
        ends = engine.ends_of(shown if like is None else like)
        shown = np.empty(shown.shape, np.uint8)
        for target, row in zip(shown, image.pixels, strict=True):
            levels = ends.to_levels(row.astype(np.float32)) + 0.5
            target[:] = np.fmin(np.fmax(levels, 0), engine.WHITE)
    if image.alpha is not None:
        scale = np.float32(engine.WHITE / full_scale(image.alpha.dtype))
        alpha = (image.alpha * scale).astype(np.uint8)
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
        levels.append(engine.shrink(levels[-1], 2))
    return levels


def difference_picture(first: Array, second: Array) -> Picture:
    """Mid-grey where the two are equal, with the contrast stretched to show the rest."""
    difference = np.nan_to_num(np.subtract(first, second, dtype=np.float32), copy=False)
    spread = 4 * float(difference[::3, ::3].std(dtype=float)) or 1
    shown = np.empty(difference.shape, np.uint8)
    for target, row in zip(shown, difference, strict=True):
        target[:] = (128 + 127 * row / spread).clip(0, engine.WHITE)
    return Picture(_halvings(shown), difference)


def signed_picture(values: Array, reach: float, pixel_size: PixelSize | None) -> Picture:
    """Pale where it is 0, and of full colour at ± `reach`."""
    stops = np.array([DARKER, (245, 245, 245), BRIGHTER])
    table = np.column_stack([np.interp(range(256), (0, 127.5, 255), each) for each in stops.T])
    places = np.rint(127.5 + values * np.float32(127.5 / reach)).clip(0, 255).astype(np.uint8)
    return Picture(_halvings(table.astype(np.uint8)[places]), values, pixel_size)


def levels_picture(levels: Array) -> Picture:
    return Picture(_halvings(np.rint(levels).clip(0, engine.WHITE).astype(np.uint8)), levels)


def colours_for(count: int) -> list[Colour]:
    """Distinct colours for a few things; a ramp for a long series."""
    if count <= len(DISTINCT):
        return DISTINCT[:count]
    ramp = pg.colormap.get("viridis").map(np.linspace(0, 1, count), mode="byte")
    return [(red, green, blue) for red, green, blue, _ in ramp.tolist()]
