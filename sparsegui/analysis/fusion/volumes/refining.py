"""The rigid motion under which two volumes say most about each other.

The measure is normalised mutual information (Studholme, Hill and Hawkes 1999), which needs no
likeness of brightness and gains little from a change of overlap.
"""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.reslicing import resliced
from sparsegui.imaging.volume import Grid, Volume
from sparsegui.lazy import deferred
from sparsegui.progress import Progress, in_stages

BINS = 32
POINTS, POINTS_A_VOXEL = 60_000, 4  # at most; of the coarser volume
FEWEST_POINTS = 0.05  # the share of them that both volumes must have
OFF_GRID = 0.93  # points on the voxels' centres would favour shifts by whole voxels
NUDGE = np.array([1, -1, 1, 0.5, 0.5, -0.5]) * 2  # steps of the lattice
TRIED_SHIFTS = (-16, -8, 8, 16)  # millimetres
# Ratios of scores. The public PET, which its own scanner placed on the CT, can gain 1.04 by moving,
# and the MR of another day 1.3.
BETTER, CLEARLY_BETTER = 1.05, 1.1
MOST_TURN = np.radians(20)  # a search that went further has lost its way
LEAST_SCORE = 0.02  # the public series reach 0.07 to 0.16
# These are slow to import, and seldom needed.
_minimize = deferred("scipy.optimize:minimize")
_rotation = deferred("scipy.spatial.transform:Rotation.from_rotvec")


@dataclass(frozen=True)
class Agreement:
    """Of two volumes at the points of a `lattice`. Their values are places among the bins.

    A `move` is a shift and then a turn, all six in millimetres: the turn's at the `radius`.
    """

    lattice: Grid
    fixed: Array
    moving: Volume

    @classmethod
    def of(cls, fixed: Volume, moving: Volume, share: float) -> "Agreement":
        """With a `share` of the usual number of points."""
        within = min(fixed.grid, moving.grid, key=lambda grid: grid.capacity)
        voxel = max(fixed.grid.voxel_volume, moving.grid.voxel_volume)
        step = (max(within.capacity / POINTS, voxel / POINTS_A_VOXEL) / share) ** (1 / 3)
        lattice = within.coarser(OFF_GRID * step / within.spacing)
        return cls(lattice, resliced(_binned(fixed, step), lattice), _binned(moving, step))

    @property
    def radius(self) -> float:
        return float(np.linalg.norm(self.lattice.corners[0] - self.lattice.centre)) / 2

    def motion(self, move: Array) -> Array:
        centre, motion = self.lattice.centre, np.eye(4)
        if move[3:].any():
            motion[:3, :3] = _rotation(move[3:] / self.radius).as_matrix()
        motion[:3, 3] = centre - motion[:3, :3] @ centre + move[:3]
        return motion

    def distance(self, move: Array, other: Array) -> float:
        """How far apart the two leave the lattice's corners, on average."""
        first, second = (self.lattice.moved(self.motion(at)).corners for at in (move, other))
        return float(np.linalg.norm(first - second, axis=1).mean())

    def score(self, move: Array) -> float:
        """From 0 for unrelated volumes to 1 for equal ones."""
        moving = resliced(self.moving, self.lattice.moved(np.linalg.inv(self.motion(move))))
        both = ~np.isnan(moving + self.fixed)
        if both.mean() < FEWEST_POINTS:
            return 0
        # Each point is shared between two bins, so that the score changes smoothly.
        share, below = np.modf(moving[both])
        cells = (self.fixed[both] + 0.5).astype(int) * (BINS + 1) + below.astype(int)
        size = BINS * (BINS + 1)
        counts = np.bincount(cells, 1 - share, size) + np.bincount(cells + 1, share, size)
        joint = counts.reshape(BINS, -1) / counts.sum()
        apart = _entropy(joint.sum(axis=0)) + _entropy(joint.sum(axis=1))
        return apart / together - 1 if (together := _entropy(joint)) > 0 else 0

    def best_from(self, start: Array, progress: Progress) -> Array:
        step = self.lattice.spacing.min()

        def loss(move: Array) -> float:
            progress(0, "Aligning")
            return -self.score(move)

        for reach in (2 * step, -step):  # a simplex can fold up before it has arrived
            simplex = np.vstack([start, start + reach * np.eye(6)])
            options = {"initial_simplex": simplex, "xatol": step / 20, "fatol": 1, "adaptive": True}
            start = _minimize(loss, start, method="Nelder-Mead", options=options).x
        return start


def agree_better_elsewhere(fixed: Volume, moving: Volume) -> bool:
    agreement = Agreement.of(fixed, moving, 1 / 2)
    shifts = (length * axis for length, axis in product(TRIED_SHIFTS, np.eye(3, 6)))
    return max(map(agreement.score, shifts)) > CLEARLY_BETTER * agreement.score(np.zeros(6))


def rigid_motion(fixed: Volume, moving: Volume, progress: Progress) -> Array | None:
    """The 4×4 matrix that takes `moving` onto `fixed`; None unless a second search confirms it."""
    rough, fine, other = (Agreement.of(fixed, moving, share) for share in (1 / 8, 1, 0.7))
    stages, still = (stage for _, stage in in_stages(range(4), progress)), np.zeros(6)
    starts = still, np.r_[_middle(fixed) - _middle(moving), 0, 0, 0]
    found = max((rough.best_from(start, next(stages)) for start in starts), key=fine.score)
    found, step = fine.best_from(found, next(stages)), fine.lattice.spacing.min()
    if fine.score(found) < LEAST_SCORE or np.linalg.norm(found[3:]) > MOST_TURN * fine.radius:
        return None
    if fine.score(found) < BETTER * fine.score(still):
        return np.eye(4)
    again = other.best_from(found + NUDGE * step, next(stages))
    # A body that has bent has no one best place, so a long move may be less certain.
    allowed = np.clip(fine.distance(found, still) / 2, step / 2, 2 * step)
    return fine.motion(found) if fine.distance(found, again) <= allowed else None


def _binned(volume: Volume, step: float) -> Volume:
    """Averaged over about a `step`. Bins go half by value and half by rank, for PET's sake."""
    small = _reduced(volume, step)
    known = small.values[~np.isnan(small.values)]
    if not known.size:
        return small
    ranked = np.quantile(known, np.linspace(0.002, 0.998, BINS))
    edges = (ranked + np.linspace(ranked[0], ranked[-1], BINS)) / 2
    return replace(small, values=np.interp(small.values, edges, range(BINS)).astype(np.float32))


def _reduced(volume: Volume, step: float) -> Volume:
    factors = np.clip(step // volume.grid.spacing, 1, volume.grid.shape).astype(int)
    grid, values = volume.grid.coarser(factors), volume.values
    for axis, (count, factor) in enumerate(zip(grid.shape, factors, strict=True)):
        blocks = np.moveaxis(values, axis, 0)[: count * factor]
        values = np.moveaxis(blocks.reshape(count, factor, *blocks.shape[1:]).mean(axis=1), 0, axis)
    return replace(volume, values=np.ascontiguousarray(values), grid=grid)


def _middle(volume: Volume) -> Array:
    """Of the voxels that are brighter than the mean, which are the body."""
    small = _reduced(volume, (volume.grid.capacity / POINTS) ** (1 / 3))
    values = np.nan_to_num(small.values, nan=np.nan_to_num(np.fmin.reduce(small.values, None)))
    return small.grid.point(np.argwhere(values >= min(values.mean(), values.max())).mean(axis=0))


def _entropy(shares: Array) -> float:
    seen = shares[shares > 0]
    return float(-np.sum(seen * np.log(seen)))
