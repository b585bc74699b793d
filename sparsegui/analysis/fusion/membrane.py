"""Spreading sure values into unsure places, as a stretched membrane would."""

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.filters import expand
from sparsegui.kernels import kernel

SWEEPS = 6


class Membrane:
    """About solves hold · w − div(2 · stiffness · ∇w) = pull, from coarse to fine."""

    def __init__(self, hold: Array, stiffness: Array) -> None:
        self._levels = [(hold, stiffness)]
        while max(hold.shape) > 2:
            hold, stiffness = 4 * cv2.pyrDown(hold), cv2.pyrDown(stiffness)
            self._levels.append((hold, stiffness))

    def spread(self, values: Array) -> Array:
        """Keeps to `values` where the hold is strong. Shares of a whole still add up to it."""
        return self.settle(values * self._levels[0][0])

    def settle(self, pull: Array, level: int = 0) -> Array:
        hold, stiffness = self._levels[level]
        if level == len(self._levels) - 1:
            return np.full_like(pull, pull.sum() / hold.sum())
        membrane = expand(self.settle(4 * cv2.pyrDown(pull), level + 1), pull.shape)
        _relax(membrane, pull, hold, stiffness)
        return membrane


@kernel(fastmath=True, error_model="numpy")
def _relax(membrane: Array, pull: Array, hold: Array, stiffness: Array) -> None:
    """Gauss-Seidel over alternate rows; within a row Jacobi, which vectorises."""
    height, width = membrane.shape
    values, links = np.zeros(width + 2, np.float32), np.zeros(width + 2, np.float32)
    updated = np.empty(width, np.float32)
    for sweep in range(2 * SWEEPS):
        for y in range(sweep % 2, height, 2):
            above, below = np.uint64(max(y - 1, 0)), np.uint64(min(y + 1, height - 1))
            row = np.uint64(y)
            for x in range(width):
                values[x + 1], links[x + 1] = membrane[row, x], stiffness[row, x]
            values[0], values[-1], links[0], links[-1] = values[1], values[-2], links[1], links[-2]
            for x in range(width):
                own = links[x + 1]
                up, down = own + stiffness[above, x], own + stiffness[below, x]
                left, right = own + links[x], own + links[x + 2]
                total = pull[row, x] + up * membrane[above, x] + down * membrane[below, x]
                total += left * values[x] + right * values[x + 2]
                updated[x] = total / (hold[row, x] + up + down + left + right)
            for x in range(width):
                membrane[row, x] = updated[x]
