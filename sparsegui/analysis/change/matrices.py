"""The six sampling matrices, a measurement a row.

Light is finite, so no pixel's weights may sum to more than 1 in magnitude.
"""

import numpy as np
from scipy.optimize import brentq

from sparsegui.analysis.change.linear import given_reference
from sparsegui.analysis.change.statistics import Statistics
from sparsegui.arrays import Array
from sparsegui.progress import Progress, silent

STEPS = 400


def sampling_matrix(
    kind: str, count: int, statistics: Statistics, noise: float, progress: Progress = silent
) -> Array:
    if kind == "gaussian":
        return _lit(np.random.default_rng(0).normal(size=(count, statistics.size)))
    values, axes = np.linalg.eigh(statistics.scene if kind in ("pc", "wpc") else statistics.change)
    values, rows = values[::-1][:count], axes.T[::-1][:count]
    rows = rows * np.sign(rows[np.arange(count), np.abs(rows).argmax(axis=1)])[:, None]
    if kind in ("pc", "dpc"):
        return _lit(rows)
    filled = _water_filled(rows, noise**2 / values)
    return _optimised(filled, statistics, noise, progress) if kind == "optimal" else filled


def light_used(matrix: Array) -> float:
    return float(np.abs(matrix).sum(axis=0).max())


def _lit(matrix: Array) -> Array:
    return matrix / light_used(matrix)


def _water_filled(rows: Array, floors: Array) -> Array:
    """A row's power is what a common level has above its floor: a useless row gets none."""

    def at(level: float) -> Array:
        return rows * np.sqrt((level - floors + floors.min()).clip(0))[:, None]

    return _lit(at(brentq(lambda level: light_used(at(level)) - 1, 0, 2.0 * rows.shape[1])))


def _optimised(start: Array, statistics: Statistics, noise: float, progress: Progress) -> Array:
    """Projected gradient ascent on the variance that is explained. No step loses any."""
    if noise == 0 and len(start) == statistics.size:
        return start
    _, later, across = given_reference(statistics, noise)
    floor = max(noise**2, 1e-6) * np.eye(len(start))

    def explained(matrix: Array) -> tuple[float, Array]:
        gain = np.linalg.solve(matrix @ later @ matrix.T + floor, matrix @ across)
        return float(np.sum(gain * (matrix @ across))), gain @ (across.T - gain.T @ matrix @ later)

    # A row without light has no gradient, so each is given a glimmer.
    matrix = _within_light(start + np.random.default_rng(0).normal(0, 1e-3, start.shape))
    value, slope = explained(matrix)
    step = 0.1 / (np.abs(slope).max() + 1e-30)
    for number in range(STEPS):
        progress(number / STEPS, "Designing the matrix")
        trial = _within_light(matrix + step * slope)
        if (found := explained(trial))[0] > value:
            matrix, (value, slope), step = trial, found, 1.5 * step
        else:
            step /= 3
    return _lit(matrix) if value > explained(start)[0] else start


def _within_light(matrix: Array) -> Array:
    """Each column's nearest point in the unit L1 ball (Duchi et al. 2008)."""
    sums = np.sort(np.abs(matrix), axis=0)[::-1].cumsum(axis=0)
    cut = ((sums - 1) / np.arange(1, len(matrix) + 1)[:, None]).max(axis=0).clip(0)
    return np.sign(matrix) * (np.abs(matrix) - cut).clip(0)
