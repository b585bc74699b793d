"""Sub-pixel alignment of two frames from one sensor, coarse to fine.

Whole-image methods such as ECC are pulled pixels aside where one frame is sharp and the other
blurred. Here every tile of every scale measures its own shift and is trusted as far as its two
sides correlate. One shift, turn and scale is fitted to those measurements.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import largest_move
from sparsegui.imaging.filters import expand
from sparsegui.kernels import kernel

IDENTITY = np.eye(3)
COARSEST_SIDE = 32
TILE = 12
TILES_A_LEVEL = 250
MARGIN = 2  # pixels: filters are not to be trusted at the border
FAINT = 0.03  # of a band's mean energy: fainter tiles hold mostly noise
ROUNDS = 10
SETTLED = 0.1  # pixels of the level
OUTLIER = 0.4  # pixels of the level: a tile this far from the fit counts half


@dataclass(frozen=True)
class Bands:
    """Band-pass copies of a picture with unit energy, each half the size of the one before."""

    levels: list[Array]

    @classmethod
    def of(cls, grey: Array) -> "Bands":
        pyramid = [grey]
        while min(pyramid[-1].shape) >= COARSEST_SIDE // 2 or len(pyramid) < 3:
            pyramid.append(cv2.pyrDown(pyramid[-1]))
        levels = []
        for fine, middle, coarse in zip(pyramid, pyramid[1:], pyramid[2:], strict=False):
            band: Array = cv2.GaussianBlur(fine, (3, 3), 0)
            band -= expand(expand(coarse, middle.shape), fine.shape)
            band /= cv2.norm(band) / np.sqrt(band.size) + 1e-6
            levels.append(band)
        return cls(levels)


@dataclass(frozen=True)
class Fit:
    """A transform, the typical shift of the tiles, and how much of that shift it leaves."""

    transform: Array
    shift: float
    unexplained: float

    @property
    def may_be_movement(self) -> bool:
        return self.is_movement or self.unexplained <= 0.65 * self.shift - 0.1

    @property
    def is_movement(self) -> bool:
        """Whether the frame really moved. Parallax and defocus shift tiles too, but not as one."""
        if self.shift - self.unexplained >= 1:
            return self.unexplained <= 0.7 * self.shift
        return self.unexplained <= 0.45 * self.shift - 0.07


def refine(fixed: Bands, moving: Bands, transform: Array, at_rest: Array = IDENTITY) -> Fit:
    """Improve a transform that is already right to a few per cent of the picture.

    `at_rest` is the transform if nothing had moved.
    """
    coarser = matches = np.empty((0, 8))
    for level in reversed(range(min(len(fixed.levels), len(moving.levels)))):
        size = 2.0**level
        for _ in range(ROUNDS):
            found = _match_tiles(fixed.levels[level], moving.levels[level], transform, size)
            matches = np.concatenate([coarser, found])
            before, transform = transform, _fit(matches, transform)
            change = np.eye(3) + transform - before
            if largest_move(change, fixed.levels[0].shape) < SETTLED * size:
                break
        coarser = matches
    return Fit(transform, _typical_misfit(matches, at_rest), _typical_misfit(matches, transform))


def _typical_misfit(matches: Array, transform: Array) -> float:
    if not len(matches):
        return 0
    trust = matches[:, 4] + matches[:, 6]
    misfits = _misfits(matches, transform)
    return float(np.quantile(misfits, 0.5, weights=trust, method="inverted_cdf"))


@kernel()
def _misfits(matches: Array, transform: Array) -> Array:
    """Each match's distance from the transform, across the tile's edges: along them it is blind."""
    misfits = np.empty(len(matches))
    for index in range(len(matches)):
        x, y, u, v, uu, uv, vv = matches[index, :7]
        u -= transform[0, 0] * x + transform[0, 1] * y + transform[0, 2]
        v -= transform[1, 0] * x + transform[1, 1] * y + transform[1, 2]
        misfits[index] = np.sqrt(max(uu * u * u + 2 * uv * u * v + vv * v * v, 0) / (uu + vv))
    return misfits


def _fit(matches: Array, transform: Array) -> Array:
    if len(matches) < 2:
        return transform
    for tolerance in (np.inf, 2 * OUTLIER, OUTLIER):
        weights = 1 / (1 + (_misfits(matches, transform) / (tolerance * matches[:, 7])) ** 2)
        matrix, vector = _normal_equations(matches, weights)
        cosine, sine, x, y = np.linalg.solve(matrix, vector)
        transform = np.array([[cosine, -sine, x], [sine, cosine, y], [0, 0, 1]])
    return transform


@kernel()
def _normal_equations(matches: Array, weights: Array) -> tuple[Array, Array]:
    matrix, vector = np.zeros((4, 4)), np.zeros(4)
    for index in range(len(matches)):
        x, y, u, v, uu, uv, vv = matches[index, :7]
        of_u, of_v = (x, -y, 1.0, 0.0), (y, x, 0.0, 1.0)
        for row in range(4):
            pull_u = weights[index] * (of_u[row] * uu + of_v[row] * uv)
            pull_v = weights[index] * (of_u[row] * uv + of_v[row] * vv)
            vector[row] += pull_u * u + pull_v * v
            for column in range(4):
                matrix[row, column] += pull_u * of_u[column] + pull_v * of_v[column]
    return matrix, vector


@kernel(fastmath=True, error_model="numpy")
def _match_tiles(fixed: Array, moving: Array, transform: Array, size: float) -> Array:
    """A row a tile: its centre x, y; where that lies in `moving`, u, v; the inverse covariance of
    u and v, as uu, uv, vv; and `size`, the level's pixel in those of the finest level.
    """
    height, width = fixed.shape
    step = max(TILE // 2, int(np.sqrt(height * width / TILES_A_LEVEL)))
    cosine, sine = transform[0, 0], transform[1, 0]
    shift_u, shift_v = transform[0, 2] / size, transform[1, 2] / size
    matches = np.empty(((height // step + 1) * (width // step + 1), 8))
    count = 0
    other = np.empty((TILE + 2, TILE + 2), np.float32)
    reach = (TILE + 1) / 2 * (abs(cosine) + abs(sine)) + 1
    for top in range(MARGIN, height - MARGIN - TILE + 1, step):
        for left in range(MARGIN, width - MARGIN - TILE + 1, step):
            x, y = left + (TILE - 1) / 2, top + (TILE - 1) / 2
            u, v = cosine * x - sine * y + shift_u, sine * x + cosine * y + shift_v
            if not (
                reach <= u < moving.shape[1] - 1 - reach
                and reach <= v < moving.shape[0] - 1 - reach
            ):
                continue
            for row in range(TILE + 2):
                for column in range(TILE + 2):
                    right, below = column - (TILE + 1) / 2, row - (TILE + 1) / 2
                    other[row, column] = _sample(
                        moving, u + cosine * right - sine * below, v + sine * right + cosine * below
                    )
            tile = fixed[top - 1 : top + TILE + 1, left - 1 : left + TILE + 1]
            across, down, xx, xy, yy = _tile_shift(tile, other)
            if xx + yy > 0:
                u, v = u + cosine * across - sine * down, v + sine * across + cosine * down
                xx, xy, yy = xx / size**2, xy / size**2, yy / size**2
                for place, value in enumerate(
                    (x * size, y * size, u * size, v * size, xx, xy, yy, size)
                ):
                    matches[count, place] = value
                count += 1
    return matches[:count]


@kernel(fastmath=True, error_model="numpy")
def _tile_shift(first: Array, second: Array) -> tuple[float, float, float, float, float]:
    """The shift between tiles a and b, from Σ (a∇b − b∇a), and its inverse covariance."""
    product = energy = other_energy = pull_x = pull_y = xx = xy = yy = 0.0
    for y in range(1, TILE + 1):
        for x in range(1, TILE + 1):
            one, one_x = first[y, x], first[y, x + 1] - first[y, x - 1]
            two, two_x = second[y, x], second[y, x + 1] - second[y, x - 1]
            one_y, two_y = first[y + 1, x] - first[y - 1, x], second[y + 1, x] - second[y - 1, x]
            product += one * two
            energy += one * one
            other_energy += two * two
            pull_x += one * two_x - two * one_x
            pull_y += one * two_y - two * one_y
            xx += one_x * two_x
            yy += one_y * two_y
            xy += (one_x * two_y + one_y * two_x) / 2
    damping = 0.02 * (xx + yy)
    xx, yy = xx + damping, yy + damping
    determinant = xx * yy - xy * xy
    if product <= 0 or xx <= 0 or determinant <= 1e-12:
        return 0.0, 0.0, 0.0, 0.0, 0.0
    across, down = (
        (yy * pull_x - xy * pull_y) / determinant,
        (xx * pull_y - xy * pull_x) / determinant,
    )
    shared = product**2 / (energy * other_energy)
    trust = shared**2 / (1.03 - shared) / (product + FAINT * TILE**2)
    return across, down, xx * trust, xy * trust, yy * trust


@kernel(fastmath=True, forceinline=True)
def _sample(image: Array, x: float, y: float) -> float:
    left, top = int(x), int(y)
    across, down = x - left, y - top
    upper = image[top, left] + across * (image[top, left + 1] - image[top, left])
    lower = image[top + 1, left] + across * (image[top + 1, left + 1] - image[top + 1, left])
    return float(upper + down * (lower - upper))
