"""The rising curve from one picture's levels to another's, fitted where they agree."""

import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.levels import WHITE

KNOTS = np.array([0, 4, 10, 20, 40, 64, 96, 128, 160, 192, 220, 240, 255], np.float32)
STIFFNESS = 2e-3


def through(curve: Array, levels: Array) -> Array:
    """The levels mapped by the curve, which goes on beyond black and white with a slope of 1."""
    fine = np.interp(np.arange(16 * WHITE + 1) / 16, KNOTS, curve - KNOTS).astype(np.float32)
    return levels + fine[(np.clip(levels, 0, WHITE) * 16).astype(np.uint16)]


def fit_curve(
    target: Array, given: list[Array], number: int, weights: Array, mixed: bool
) -> tuple[Array, Array]:
    """The levels at the `KNOTS` for plane `number`, and its share of each other plane's colour.

    It is weighted least squares, with a price on bends, on mixing, and slightly on any change.
    """
    some = np.s_[::2, ::2]
    levels, knots = given[number][some].ravel(), len(KNOTS)
    columns = [np.interp(levels, KNOTS, hat) for hat in np.eye(knots)]
    columns += [mixed * (other[some].ravel() - levels) for other in given]
    design, shares = np.array(columns), weights[some].ravel() / (weights[some].sum() + 1e-9)
    slopes = np.diff(np.eye(knots), axis=0) / np.diff(KNOTS)[:, None] * 32
    bends = np.diff(slopes, axis=0)
    prices = np.diag([1e-7] * knots + [3.0] * len(given))
    prices[:knots, :knots] += STIFFNESS * bends.T @ bends + 1e-4 * slopes.T @ slopes
    weighted = design * shares
    found = np.linalg.solve(
        weighted @ design.T + prices, weighted @ (target[some].ravel() - levels)
    )
    return np.maximum.accumulate(KNOTS + found[:knots]), found[knots:]
