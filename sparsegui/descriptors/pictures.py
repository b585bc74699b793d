"""Whole pictures as vectors."""

from collections.abc import Callable
from dataclasses import dataclass
from math import comb

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.descriptors import COLUMNS, PRETRAINED
from sparsegui.descriptors.cache import remembered
from sparsegui.descriptors.gabor import gabor
from sparsegui.descriptors.local import PATTERNS, dense_sift, rooted, uniform_patterns
from sparsegui.descriptors.pretrained.transformer import PATCH, WIDTH
from sparsegui.descriptors.pretrained.views import on_patches, pooled_tokens
from sparsegui.imaging.filters import blur, resized
from sparsegui.imaging.levels import WHITE, luma

VIEW_SIDE = 256  # pixels: no description looks at more
GRID = 32  # pixels a side of the layout's descriptions
SMALLEST_FOR_TEXTURE = 64
TINT_GRID = 8
COLOUR_BINS = 4
SIFT_LENGTH, SIFT_CELLS, MOST_DESCRIPTORS = 128, (4, 6, 8), 4000
PLACE_WEIGHT, MOMENT_POWER = 0.2, 0.4
PRETRAINED_SIDES = (8 * PATCH, 16 * PATCH)  # of a tiny and of a large square picture


def view_of(levels: Array) -> Array:
    """Grey or RGB levels from 0 to 255, reduced and in 8 bits, so that thousands fit in memory."""
    zoom = min(1, VIEW_SIDE / max(levels.shape[:2]))
    size = [max(1, round(side * zoom)) for side in levels.shape[1::-1]]
    return np.rint(resized(levels, *size)).clip(0, WHITE).astype(np.uint8)


def grey_grid(view: Array, side: int = GRID) -> Array:
    return resized(luma(view), side, side)


def pixels(view: Array) -> Array:
    """Brightness on a grid, and colour on a coarser one."""
    tints = np.zeros((TINT_GRID, TINT_GRID, 2), np.float32)
    if view.ndim == 3:
        small = resized(view, TINT_GRID, TINT_GRID)
        tints = (small - luma(small)[..., None])[..., ::2] * (GRID / TINT_GRID)
    return np.concatenate([grey_grid(view).ravel(), tints.ravel()]) / (WHITE * GRID)


def lighting(view: Array) -> Array:
    """Pixels with the light evened out (Tan and Triggs 2010)."""
    image = np.log(grey_grid(view).clip(0) + 1)
    image = blur(image, 0.5) - blur(image, 1.5)
    image /= np.mean(np.abs(image) ** 0.1) ** 10 + 1e-6
    image /= np.mean(np.minimum(np.abs(image), 10) ** 0.1) ** 10 + 1e-6
    return _unit(np.tanh(image / 3).ravel())


def texture(view: Array) -> Array:
    """Binary patterns, Gabor energies and colours, wherever in the picture they lie."""
    grey, patterns, energies = _working(view), [], []
    for _ in range(3):
        for radius in (1, 2):
            counts = np.bincount(uniform_patterns(grey, radius).ravel(), minlength=PATTERNS + 1)
            patterns.append(rooted(counts))
        strength = np.abs(gabor(grey, 4, 2)).reshape(8, -1)
        energies += [np.sqrt(strength).mean(axis=1), np.sqrt(strength).std(axis=1)]
        grey = cv2.pyrDown(grey)
    colours = np.atleast_3d(resized(view, GRID, GRID)).clip(0, WHITE) * (COLOUR_BINS / 256)
    bins = (
        np.broadcast_to(colours.astype(int), (GRID, GRID, 3)) * COLOUR_BINS ** np.arange(3)
    ).sum(2)
    shares = rooted(np.bincount(bins.ravel(), minlength=COLOUR_BINS**3))
    return np.concatenate([*patterns, np.concatenate(energies) / 8, shares / 4]) / 3


def local(view: Array) -> Array:
    """Dense SIFT with its positions, pooled to second order (Carreira et al. 2012)."""
    moments = _moments(view)
    remembered(DESCRIPTORS["turned"], view, lambda _: _any_way_up(moments))  # it is wanted next
    return _flattened(moments)


def turned(view: Array) -> Array:
    """Like `local`, but the same for a picture that is mirrored or turned by right angles."""
    return _any_way_up(_moments(view))


def _any_way_up(moments: Array) -> Array:
    order = np.arange(SIFT_LENGTH).reshape(8, 4, 4)
    mirrored = order[-np.arange(8), ::-1]
    orders = [
        np.roll(np.rot90(each, turn, (1, 2)), -2 * turn, 0).ravel()
        for each in (order, mirrored)
        for turn in range(4)
    ]
    return _flattened(np.sum([moments[np.ix_(each, each)] for each in orders], axis=0))


def pretrained(view: Array) -> Array:
    """DINOv2's class token and its mean patch token, of the whole picture in its own shape."""
    side = np.sqrt(view.shape[0] * view.shape[1])
    zoom = np.clip(2 * side, *PRETRAINED_SIDES) / side
    return _unit(pooled_tokens(on_patches(view, zoom)).ravel())


def _moments(view: Array) -> Array:
    grey, moments = _working(view), np.zeros((SIFT_LENGTH + 4,) * 2)
    for cell in SIFT_CELLS:
        grid = dense_sift(grey, cell, MOST_DESCRIPTORS)
        sides = (np.linspace(-1, 1, side, dtype=np.float32) for side in grid.shape[:2])
        places = np.dstack(np.meshgrid(*sides, indexing="ij"))
        rows = np.dstack([grid, PLACE_WEIGHT * places, PLACE_WEIGHT * (places**2 - 0.33)])
        rows = rows.reshape(-1, len(moments))
        moments += rows.T @ rows / len(rows)
    return moments


def _flattened(moments: Array) -> Array:
    """A power of the matrix evens out what is common and what is rare."""
    values, axes = np.linalg.eigh(moments)
    pooled = (axes * values.clip(0) ** MOMENT_POWER) @ axes.T
    return _unit(pooled[np.triu_indices(len(pooled))])


def _working(view: Array) -> Array:
    zoom = max(1, SMALLEST_FOR_TEXTURE / min(view.shape[:2]))
    size = [min(round(side * zoom), VIEW_SIDE) for side in view.shape[1::-1]]
    return resized(luma(view), *size)


def _unit(vector: Array) -> Array:
    return vector / max(float(np.linalg.norm(vector)), 1e-9)


@dataclass(frozen=True)
class Descriptor:
    """One that is `slow` keeps what it has worked out."""

    describe: Callable[[Array], Array]
    length: int
    slow: bool = True


DESCRIPTIONS = {
    "grid": Descriptor(lambda view: grey_grid(view).ravel(), GRID**2, slow=False),
    "pixels": Descriptor(pixels, GRID**2 + 2 * TINT_GRID**2, slow=False),
    "lighting": Descriptor(lighting, GRID**2, slow=False),
    "texture": Descriptor(texture, 6 * (PATTERNS + 1) + 48 + COLOUR_BINS**3),
    "local": Descriptor(local, comb(SIFT_LENGTH + 5, 2)),
    "turned": Descriptor(turned, comb(SIFT_LENGTH + 1, 2)),
    PRETRAINED: Descriptor(pretrained, 2 * WIDTH),
}
# Saved classifiers and the cache name these: count one up with any change to its numbers.
DESCRIPTORS = {kind: f"{kind} 1" for kind in (*DESCRIPTIONS, COLUMNS)}


def description_of(view: Array, kind: str) -> Array:
    """At half precision, as it is saved."""
    if (descriptor := DESCRIPTIONS[kind]).slow:
        return remembered(DESCRIPTORS[kind], view, descriptor.describe)
    return descriptor.describe(view).astype(np.float16)
