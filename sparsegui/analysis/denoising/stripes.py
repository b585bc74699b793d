"""Scan lines: rows or columns that are brighter or darker from end to end."""

import numpy as np

from sparsegui.analysis.denoising.channels import Channels
from sparsegui.arrays import Array
from sparsegui.lazy import deferred

MOST_PLACES, FEWEST_PLACES, PARTS = 384, 48, 3  # along a line
AGREEMENT = 0.55  # the least correlation between the steps at the two ends of the lines
ABRUPT = 0.1  # the most between one step and the next: a picture's own layers change gently
FAINTEST = 0.3  # levels
LONE, FEWEST_LONE = 6, 3  # times the usual step, for a line that stands out alone; and such lines
solveh_banded = deferred("scipy.linalg:solveh_banded")  # slow to import, and seldom needed


def stripes_of(channels: Channels) -> tuple[Array, Array] | None:
    """Rows × colours and columns × colours, in grey levels."""
    rows, columns = (max(1, side // MOST_PLACES) for side in channels.pixels.shape[:2])
    down = channels.grey_levels(np.s_[:, ::columns]).transpose(2, 0, 1)
    across = channels.grey_levels(np.s_[::rows, :]).transpose(2, 1, 0)
    found = [np.array([*map(_offsets, at)], np.float32).T for at in (down, across)]
    return (found[0], found[1]) if any(each.any() for each in found) else None


def _offsets(lines: Array) -> Array:
    """Of each row of `lines`. The median step between neighbours is blind to what they show."""
    if min(lines.shape) < FEWEST_PLACES:
        return np.zeros(len(lines))
    differences = np.diff(np.ascontiguousarray(lines), axis=0)
    middles = np.array([_middle(at) for at in np.array_split(differences, PARTS, axis=1)])
    parts, scatters = middles[:, 0], middles[:, 1]
    steps, ends = np.median(parts, axis=0), parts[[0, -1]]
    usual, error = _spread(steps), _spread(ends[0] - ends[1]) / 2
    bounded = ends.clip(-3 * usual, 3 * usual)
    energy = np.mean(bounded**2) + 1e-12
    shared, following = np.mean(bounded[0] * bounded[1]), np.mean(bounded[0, 1:] * bounded[1, :-1])
    everywhere = usual > FAINTEST and shared > AGREEMENT * energy and following < ABRUPT * shared
    variances = np.full(len(lines), usual**2 / 2 if everywhere else 0.0)
    lone = _lone_lines(lines, parts, scatters, max(usual, FAINTEST))
    variances += lone**2
    if not variances.any():
        return variances
    trusts = 1 / (error**2 + 0.01 * usual**2 + parts.var(axis=0) / PARTS + 1e-6)
    trusts[(np.abs(steps) > 4 * usual) & (lone[1:] + lone[:-1] == 0)] *= 1e-4  # a true edge
    diagonal = np.append(trusts, 0) + np.append(0, trusts) + 1 / (variances + 1e-9)
    pulls = np.append(0, trusts * steps) - np.append(trusts * steps, 0)
    offsets = solveh_banded([np.append(0, -trusts), diagonal], pulls)
    return np.asarray(offsets - offsets.mean() * everywhere)


def _lone_lines(lines: Array, parts: Array, scatters: Array, usual: float) -> Array:
    """How far each stands out. Unlike a ruled line, it still has the picture's detail in it."""
    into, out_of = parts[:, :-1], -parts[:, 1:]
    both = np.concatenate([into, out_of])
    height = np.abs(both).min(axis=0)
    alike = (np.ptp(both, axis=0) < 0.5 * height) & (height > LONE * usual)
    rows = 1 + np.flatnonzero(alike)
    varied = lines[rows - 1].std(axis=1) > 3 * scatters.mean(axis=0)[rows - 1] + 1e-3
    rows = rows[varied & (lines[rows].std(axis=1) > 0.8 * lines[rows - 1].std(axis=1))]
    found = np.zeros(len(lines))
    found[rows] = height[rows - 1] * (len(rows) >= FEWEST_LONE)
    return found


def _middle(values: Array) -> tuple[Array, Array]:
    """Each row's median, refined so that it can lie between whole numbers; and its scatter."""
    middle = np.partition(values, half := values.shape[1] // 2, axis=1)[:, half, None]
    scatter = np.partition(np.abs(values - middle), half, axis=1)[:, half, None]
    return middle[:, 0] + (values - middle).clip(-2 * scatter, 2 * scatter).mean(axis=1), scatter[
        :, 0
    ]


def _spread(values: Array) -> float:
    """As a standard deviation, but for the largest quarter."""
    return float(np.quantile(np.abs(values), 0.75) / 1.15)
