"""The canvas, and the noise and marks that everything on it is made of."""

from functools import cache

import cv2
import numpy as np
from dice import Random, spread

from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur
from sparsegui.kernels import kernel

SIDE = 320  # twice the finished picture's
ROWS, COLUMNS = np.indices((SIDE, SIDE), np.float32)
TILE, TILE_BLUR = 1024, 2


def blank() -> Array:
    return np.zeros((SIDE, SIDE), np.float32)


@cache
def _tile() -> Array:
    tile = blur(np.random.default_rng(0).standard_normal((TILE, TILE), np.float32), TILE_BLUR)
    return tile / tile.std()


def noise(random: Random, size: float, stretch: float = 1, angle: float | None = None) -> Array:
    """Of unit spread, like white noise blurred by a sigma of `size`."""
    angle = random.uniform(0, np.pi) if angle is None else angle
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    view = np.c_[turn * [[1 / stretch], [1]] * TILE_BLUR / size, random.uniform(0, TILE, 2)]
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    return cv2.warpAffine(_tile(), view, (SIDE, SIDE), None, flags, cv2.BORDER_REFLECT)


def fractal(random: Random, finest: float, coarsest: float, slope: float = 0.5) -> Array:
    sizes = np.geomspace(finest, coarsest, 4)
    weights = sizes**slope / np.linalg.norm(sizes**slope)
    layers = [float(weight) * noise(random, at) for weight, at in zip(weights, sizes, strict=True)]
    return np.sum(layers, axis=0)


def step(values: Array) -> Array:
    """A soft threshold at zero, one unit wide."""
    return np.clip(values + 0.5, 0, 1)


def warped(random: Random, image: Array, size: float, reach: float) -> Array:
    across, down = (at + reach * noise(random, size) for at in (COLUMNS, ROWS))
    return cv2.remap(image, across, down, cv2.INTER_NEAREST, None, cv2.BORDER_REFLECT)


def sampled(image: Array, points: Array) -> Array:
    return image[points[:, 0].astype(int), points[:, 1].astype(int)]


def discs(points: Array, radii: Array | float, strengths: Array | float) -> Array:
    """The cover of discs at (row, column) points; where they overlap the strongest counts."""
    ones = np.ones(len(points))
    return _stamped(blank(), points.astype(float), radii * ones, strengths * ones)


@kernel(fastmath=True)
def _stamped(cover: Array, points: Array, radii: Array, strengths: Array) -> Array:
    for at in range(len(points)):
        y, x, radius = points[at, 0], points[at, 1], radii[at] + 0.5
        for row in range(max(0, int(y - radius)), min(len(cover), int(y + radius) + 1)):
            for column in range(max(0, int(x - radius)), min(len(cover), int(x + radius) + 1)):
                inside = min(1.0, radius - np.sqrt((row - y) ** 2 + (column - x) ** 2))
                cover[row, column] = max(cover[row, column], inside * strengths[at])
    return cover


def strokes(
    random: Random, count: int, length: float, width: float, angles: Array, taper: bool = False
) -> Array:
    """Straight marks of varied length, width and strength."""
    cover = np.zeros((SIDE, SIDE), np.uint8)
    for angle in random.choice(angles, count):
        middle, along = random.uniform(0, SIDE, 2), np.array([np.cos(angle), np.sin(angle)])
        half, side = along * length * spread(random, 0.2, 1), along[::-1] * [1, -1]
        side *= width * spread(random, 0.25, 0.8)
        ends = [half, side, -half, -side]
        corners = ends if taper else [half + side, side - half, -half - side, half - side]
        outline = ((middle + corners) * 16).astype(np.int32)
        cv2.fillConvexPoly(cover, outline, int(random.integers(50, 256)), cv2.LINE_AA, 4)
    return cover.astype(np.float32) / 255
