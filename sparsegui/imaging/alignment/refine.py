"""Sub-pixel alignment of two frames from one sensor, coarse to fine."""

from dataclasses import dataclass

import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import Shape, apply, scale_of
from sparsegui.imaging.alignment.motion import OUTLIER, Motion, Motions, motions_of
from sparsegui.imaging.alignment.pyramid import Pyramid
from sparsegui.imaging.alignment.tiles import ERROR, NO_MATCHES, U, V, X, Y, match_tiles

IDENTITY = np.eye(3)
ROUNDS = 8
SETTLED = 0.15  # pixels of the level


@dataclass(frozen=True, slots=True)
class Fit:
    """The best transform of one kind, the inverse covariance of a step from it, and its cost."""

    transform: Array
    information: Array
    cost: float


@dataclass(frozen=True, slots=True)
class Fits:
    """What `count` matches say, by kind of motion. `precision` sums their inverse variances."""

    of: dict[Motion, Fit]
    count: int
    precision: float
    motions: Motions


def fit_motions(matches: Array, rough: Array, shape: Shape) -> Fits:
    motions, fits = motions_of(shape), {}
    transform = rough
    for motion in reversed(Motion):
        transform = motions.simplified(transform, motion)
        matrix, vector, cost = motions.equations(matches, transform)
        if Motion.NONE < motion < Motion.PERSPECTIVE:
            transform = motions.moved(transform, motions.solve(matrix, vector[:motion]))
            matrix, vector, cost = motions.equations(matches, transform)
        fits[motion] = Fit(transform, matrix[:motion, :motion].copy(), cost)
    return Fits(fits, len(matches), float(np.sum(matches[:, ERROR] ** -2)), motions)


def refine(fixed: Pyramid, moving: Pyramid, start: Array) -> tuple[Array, Array]:
    """The matches, and a better transform than one that is right to a few per cent of the frame."""
    motions, transform = motions_of(fixed.levels[0].shape), start
    coarser, matches, travelled = NO_MATCHES, NO_MATCHES, np.zeros(8)
    for level in reversed(range(min(len(fixed.levels), len(moving.levels)))):
        stride, last = 1.0, np.zeros(8)
        for _ in range(ROUNDS):
            matches = np.concatenate([coarser, match_tiles(fixed, moving, level, transform)])
            step = _robust_step(motions, matches, transform, travelled)
            if step @ last < 0:  # it overshot
                stride /= 2
            last = stride * step
            transform, travelled = motions.moved(transform, last), travelled + last
            if np.linalg.norm(last) < SETTLED * 2**level:
                break
        coarser = matches
    return matches, transform


def _robust_step(motions: Motions, matches: Array, transform: Array, travelled: Array) -> Array:
    step = np.zeros(8)
    for tolerance in (3 * OUTLIER, OUTLIER):
        matrix, vector, _ = motions.equations(matches, motions.moved(transform, step), tolerance)
        step += motions.solve(matrix, vector - motions.stiffness @ (travelled + step))
    return step


def enlarged(matches: Array, fixed_zoom: Array, moving_zoom: Array) -> Array:
    """Matches between reduced frames, in the pixels of the whole ones."""
    whole = matches.copy()
    whole[:, [X, Y]] = apply(fixed_zoom, matches[:, [X, Y]])
    whole[:, [U, V]] = apply(moving_zoom, matches[:, [U, V]])
    whole[:, ERROR] *= scale_of(fixed_zoom)
    return whole
