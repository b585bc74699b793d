"""What each pixel looks like: a few fine measurements, and many coarse ones of its surroundings."""

from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.descriptors.gabor import (
    CELL,
    gabor,
    gabor_pyramid,
    mean_and_lean,
    spread,
    strength_and_phase,
)
from sparsegui.imaging.filters import blur, disc
from sparsegui.parallel import parallel_map

DESCRIPTOR = "pixel textures 1"  # saved models name it: count it up with any change here
REACH = 160  # pixels: nothing farther away matters
# A measurement follows brightness (LEVEL, TINT), or the root of the contrast in a band of scales.
LEVEL, TINT, FINEST, FINE, MIDDLE, COARSE = range(6)
CHANNELS, TINT_CHANNELS = 105, 4
BLURRED_LEVELS = {1: 2, 2: 6, 4: 10}  # a Gaussian's sigma → the channel of the level, so blurred
FINE_CHANNELS, FINE_TINTS = 16, [16, 17]
TexturePlanes = list[tuple[Array, int]]


@dataclass(frozen=True)
class Texture:
    """`fine` is channels × rows × columns, and `coarse` rows × columns × channels, by CELL.

    `kinds` tells, for the fine channels and then the coarse, what each one follows. The
    first is the `crisp` grey level.
    """

    fine: Array
    coarse: Array
    kinds: Array

    def at(self, rows: Array, columns: Array) -> Array:
        """All the measurements of these pixels, one a row."""
        top, left = rows // CELL, columns // CELL
        down, across = (
            (each % CELL / CELL).astype(np.float32)[:, None] for each in (rows, columns)
        )
        upper, lower = (
            self.coarse[row, left] * (1 - across) + self.coarse[row, left + 1] * across
            for row in (top, top + 1)
        )
        return np.hstack([self.fine[:, rows, columns].T, upper * (1 - down) + lower * down])


def texture_of(image: Array, tints: Array | None) -> Texture:
    """Measure each pixel's texture.

    `image` has about mean 0 and SD 1, and `tints` are on its scale.
    """
    parts = [_gabor_bands, _local_shape, _laths, _surroundings]
    bands, local, laths, surroundings = parallel_map(lambda part: part(image), parts)
    fine, coarse = local + laths[:2], bands + laths[2:] + surroundings
    for tint in [] if tints is None else cv2.split(tints):
        fine.append((blur(tint, 1), TINT))
        coarse.append((blur(tint, 4)[::CELL, ::CELL], TINT))
    grid = np.dstack([values for values, _ in coarse])
    return Texture(
        np.array([values for values, _ in fine]),
        np.pad(grid, ((0, 1), (0, 1), (0, 0)), "edge"),
        np.array([kind for _, kind in fine + coarse]),
    )


def _local_shape(image: Array) -> TexturePlanes:
    channels = [(crisp(image), LEVEL), (image, LEVEL)]
    for sigma, kind in ((1, FINEST), (2, FINE), (4, MIDDLE)):
        smooth = blur(image, sigma)
        channels += [(smooth, LEVEL), *((each, kind) for each in _shape(smooth, sigma))]
    return channels


def crisp(image: Array) -> Array:
    """Slightly blurred, but with each slope turned into a step at its middle.

    Otherwise the rim between a dark and a bright phase would look like a grey one.
    """
    smooth, near = blur(image, 1), disc(3)
    low, high = cv2.erode(smooth, near), cv2.dilate(smooth, near)
    return np.where(2 * blur(image, 0.6) < low + high, low, high)


def _shape(smooth: Array, sigma: float) -> list[Array]:
    """The slope and the two principal curvatures, as signed roots."""
    across, down, twist = (
        cv2.Sobel(smooth, -1, *order, scale=sigma**2 / 8) for order in ((2, 0), (0, 2), (1, 1))
    )
    mean, half_gap = across + down, _length(across - down, 2 * twist)
    curvatures = [
        each / np.sqrt(np.abs(each) + 1e-3) for each in (mean + half_gap, mean - half_gap)
    ]
    return [np.sqrt(_slope(smooth) * np.float32(sigma)), *curvatures]


def _slope(smooth: Array) -> Array:
    return _length(*(cv2.Sobel(smooth, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1))))


def _length(across: Array, down: Array) -> Array:
    """Not OpenCV's `magnitude`, whose rounding depends on where an array lies in memory."""
    return np.sqrt(across * across + down * down)


def _gabor_bands(image: Array) -> TexturePlanes:
    channels: TexturePlanes = []
    kinds = (FINEST, FINE, MIDDLE, COARSE, COARSE)
    for responses, kind in zip(gabor_pyramid(image), kinds, strict=True):
        strength, peak, phase = _strongest(responses)
        mean, lean = mean_and_lean(strength)
        found = [mean, peak, phase]
        for sigma in (1.5, 4):
            found += [blur(mean, sigma), _length(*cv2.split(blur(lean, sigma)))]
        channels += [(each, kind) for each in found]
    return channels


def _strongest(responses: Array) -> tuple[Array, Array, Array]:
    """The strength in every direction, then the strength and phase in the strongest."""
    strength = np.sqrt(np.abs(responses))
    best = np.take_along_axis(responses, strength.argmax(axis=0)[None], axis=0)[0]
    return strength, *strength_and_phase(best)


def _laths(image: Array) -> TexturePlanes:
    """Long, narrow filters, for needles and plates. The first two channels are fine ones."""
    half = cv2.pyrDown(image)
    strength, peak, phase = _strongest(gabor(half, 4, directions=16, across=0.06))
    mean = strength.mean(axis=0)
    channels = [(spread(each, 2, image.shape), MIDDLE) for each in (peak, phase)]
    channels += [(each[::2, ::2], MIDDLE) for each in (mean, blur(peak - mean, 4))]
    strength, peak, phase = _strongest(gabor(cv2.pyrDown(half), 4, directions=16, across=0.1))
    mean = strength.mean(axis=0)
    return channels + [(each, COARSE) for each in (peak, phase, mean, blur(peak - mean, 4))]


def _surroundings(image: Array) -> TexturePlanes:
    """The wider shape of brightness and of roughness, and their extremes nearby."""
    brightness = np.ascontiguousarray(blur(image, 2)[::CELL, ::CELL])
    roughness = np.ascontiguousarray(blur(np.sqrt(_slope(blur(image, 1))), 2)[::CELL, ::CELL])
    channels: TexturePlanes = []
    for grid, own, of_shape in ((brightness, LEVEL, COARSE), (roughness, FINEST, FINEST)):
        for sigma in (2, 4, 8):
            smooth = blur(grid, sigma)
            channels += [(smooth, own), *((each, of_shape) for each in _shape(smooth, sigma))]
        for near in map(disc, (1, 3, 7)):
            low, high = cv2.erode(grid, near), cv2.dilate(grid, near)
            extremes = low, high, cv2.dilate(low, near), cv2.erode(high, near)
            channels += [(each, own) for each in extremes]
    return channels
