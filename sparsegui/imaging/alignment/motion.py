"""Kinds of motion, from none to perspective, and fitting one to matched tiles."""

from enum import IntEnum
from functools import lru_cache

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import Shape, apply, centre, similarity, tangent
from sparsegui.imaging.alignment.projection import project
from sparsegui.imaging.alignment.tiles import ERROR, NORMAL_X, NORMAL_Y, U, V, X, Y
from sparsegui.kernels import kernel

OUTLIER = 2.0  # errors: a match this far from the fit counts half


class Motion(IntEnum):
    """Each includes those before it. Its value is how many of the `GENERATORS` it uses."""

    NONE = 0
    SHIFT = 2
    MAGNIFICATION = 3
    SIMILARITY = 4
    PERSPECTIVE = 8


GENERATORS = np.array(
    [
        [[0, 0, 1], [0, 0, 0], [0, 0, 0]],
        [[0, 0, 0], [0, 0, 1], [0, 0, 0]],
        [[1, 0, 0], [0, 1, 0], [0, 0, 0]],
        [[0, -1, 0], [1, 0, 0], [0, 0, 0]],
        [[1, 0, 0], [0, -1, 0], [0, 0, 0]],
        [[0, 1, 0], [1, 0, 0], [0, 0, 0]],
        [[0, 0, 0], [0, 0, 0], [-1, 0, 0]],
        [[0, 0, 0], [0, 0, 0], [0, -1, 0]],
    ],
    float,
)

# How large each usually is, as a share of the way to a corner. Weak evidence moves a frame less.
USUAL = np.array([0.05, 0.05, 0.03, 0.03, 0.003, 0.003, 0.01, 0.01])


class Motions:
    """Small movements of a frame, as eight numbers: each is about the pixels that a corner goes."""

    def __init__(self, shape: Shape) -> None:
        self._middle, self._radius = centre(shape), float(np.hypot(*shape)) / 2
        outward = similarity(self._radius, 0, *self._middle)
        self._generators = (outward @ GENERATORS @ np.linalg.inv(outward)).reshape(8, 9)
        self._parts = np.linalg.inv(np.vstack([self._generators, np.eye(3).ravel()]).T)
        self.stiffness = np.diag(1 / (USUAL * self._radius) ** 2)

    def simplified(self, transform: Array, motion: Motion) -> Array:
        """The transform of that kind which is most like this one at the frame's middle."""
        if motion in (Motion.NONE, Motion.PERSPECTIVE):
            return transform if motion else np.eye(3)
        (xx, xy), (yx, yy) = tangent(transform, self._middle)[:2, :2]
        factor = complex(xx + yy, yx - xy) / 2
        scale = abs(factor) if motion >= Motion.MAGNIFICATION else 1
        simple = similarity(scale, float(np.angle(factor)) if motion >= Motion.SIMILARITY else 0)
        simple[:2, 2] = apply(transform, self._middle) - apply(simple, self._middle)
        return simple

    def between(self, start: Array, transform: Array) -> Array:
        """The step that takes one transform to another that is near."""
        change = np.linalg.solve(start, transform).ravel()
        parts = self._parts @ change
        return np.asarray(parts[:8] / parts[8] * self._radius)

    def moved(self, transform: Array, step: Array) -> Array:
        change = (step @ self._generators[: len(step)]).reshape(3, 3) / self._radius
        moved = transform + transform @ change
        return np.asarray(moved / moved[2, 2])

    def solve(self, matrix: Array, vector: Array) -> Array:
        """The step of as many numbers as `vector` has. OpenCV is the quicker for so few."""
        damped = (matrix + self.stiffness)[: len(vector), : len(vector)]
        return cv2.solve(damped, vector[:, None], flags=cv2.DECOMP_CHOLESKY)[1].ravel()

    def carried(self, transform: Array, onto: "Motions") -> Array:
        """The matrix that turns a step here into the same step in the frame `onto`."""
        changes = transform @ self._generators.reshape(8, 3, 3) @ np.linalg.inv(transform)
        return np.asarray(onto._parts[:8] @ changes.reshape(8, 9).T * onto._radius / self._radius)

    def equations(
        self, matches: Array, transform: Array, tolerance: float = OUTLIER
    ) -> tuple[Array, Array, float]:
        """The normal equations for a step toward the matches, and the cost without one.

        The cost is the sum of squared misfits, each in its match's errors; wild ones count less.
        """
        back = cv2.invert(transform)[1]
        matrix, vector, cost = _equations(matches, back, *self._middle, self._radius, tolerance)
        return matrix, vector, cost


@lru_cache(8)
def motions_of(shape: Shape) -> Motions:
    return Motions(shape)


@kernel(fastmath=True, error_model="numpy")
def _equations(
    matches: Array, back: Array, middle_x: float, middle_y: float, radius: float, tolerance: float
) -> tuple[Array, Array, float]:
    matrix, vector, cost = np.zeros((8, 8)), np.zeros(8), 0.0
    product = 1.0
    slopes = np.empty(8)  # of the misfit, with each of the generators
    for match in matches:
        x, y, across, down = match[X], match[Y], match[NORMAL_X], match[NORMAL_Y]
        u, v = project(back, match[U], match[V])
        misfit = (u - x) * across + (v - y) * down
        wildness = 1 + (misfit / (tolerance * match[ERROR])) ** 2  # Cauchy's loss
        weight = 1 / (match[ERROR] ** 2 * wildness)
        product *= wildness  # a logarithm for each match would take most of the time
        if product > 1e100:
            cost, product = cost + np.log(product), 1.0
        x, y = (x - middle_x) / radius, (y - middle_y) / radius
        outward = x * across + y * down
        slopes[0], slopes[1], slopes[2], slopes[3] = across, down, outward, x * down - y * across
        slopes[4], slopes[5] = x * across - y * down, y * across + x * down
        slopes[6], slopes[7] = x * outward, y * outward
        for row in range(8):
            pull = weight * slopes[row]
            vector[row] += pull * misfit
            for column in range(8):
                matrix[row, column] += pull * slopes[column]
    return matrix, vector, tolerance**2 * (cost + np.log(product))
