"""Spreading sure values into unsure places, as a stretched membrane would."""

import cv2
import numpy as np
from numba import njit

from sparsegui.arrays import Array
from sparsegui.features.filters import expand

SWEEPS = 8


def spread(values: Array, confidence: Array, stiffness: Array) -> Array:
    """About minimise Σ confidence · (w − values)² + Σ stiffness · |∇w|², coarse to fine.

    The result is linear in `values`, so spread shares of a whole still add up to the whole.
    """
    return _solve(values * confidence, confidence, stiffness)


def _solve(pull: Array, confidence: Array, stiffness: Array) -> Array:
    if max(pull.shape) <= 2:
        return np.full_like(pull, pull.sum() / confidence.sum())
    coarse = _solve(4 * cv2.pyrDown(pull), 4 * cv2.pyrDown(confidence), cv2.pyrDown(stiffness))
    membrane = expand(coarse, pull.shape)
    _relax(membrane, pull, confidence, stiffness)
    return membrane


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _relax(membrane: Array, pull: Array, confidence: Array, stiffness: Array) -> None:
    """Red-black Gauss-Seidel."""
    height, width = membrane.shape
    for sweep in range(2 * SWEEPS):
        for y in range(height):
            above, below = max(y - 1, 0), min(y + 1, height - 1)
            for x in range((y + sweep) % 2, width, 2):
                left, right = max(x - 1, 0), min(x + 1, width - 1)
                total, weight = pull[y, x], confidence[y, x]
                for row, column in ((above, x), (below, x), (y, left), (y, right)):
                    neighbour = np.uint64(row), np.uint64(column)
                    link = stiffness[y, x] + stiffness[neighbour]
                    total += link * membrane[neighbour]
                    weight += link
                membrane[y, x] = total / weight
