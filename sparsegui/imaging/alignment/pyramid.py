"""A frame at every scale, and where each scale has detail worth matching."""

from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.kernels import kernel

COARSEST_SIDE = 24
TILE = 12
CELL = TILE // 2  # tiles start at multiples of this


@dataclass(frozen=True)
class Pyramid:
    """Copies of a picture, each half the size of the one before, and their tiles' fine detail."""

    levels: list[Array]
    detail: list[Array]

    @classmethod
    def of(cls, grey: Array) -> "Pyramid":
        levels = [grey]
        while min(levels[-1].shape) >= 2 * COARSEST_SIDE:
            levels.append(cv2.pyrDown(levels[-1]))
        # Slopes of finer detail come out too low, and a step then overshoots.
        levels = [cv2.GaussianBlur(level, (3, 3), 0) for level in levels]
        return cls(levels, [_detail(level) for level in levels])


def at_level(transform: Array, level: int) -> Array:
    """The same transform between two pyramids' smaller copies."""
    scaled = transform.copy()
    scaled[:2, 2] /= 2**level
    scaled[2, :2] *= 2**level
    return scaled


@kernel(fastmath=True)
def _detail(level: Array) -> Array:
    """How rough the tile is that starts in each cell, from two rows of every cell."""
    height, width = level.shape
    detail = np.zeros((-(-height // CELL), -(-width // CELL)), np.float32)
    line = np.zeros(CELL * detail.shape[1] + CELL, np.float32)
    for y in range(1, height - 1, CELL // 2):
        above, own, below = level[y - 1], level[y], level[y + 1]
        for x in range(width - 2):
            around = own[x] + own[x + 2] + above[x + 1] + below[x + 1]
            line[x + 1] = abs(around - np.float32(4) * own[x + 1])
        for column in range(detail.shape[1]):
            total = np.float32(0)
            for x in range(TILE):
                total += line[np.uint64(column * CELL + x)]
            detail[y // CELL, column] += total
            if y >= CELL:
                detail[y // CELL - 1, column] += total
    return detail
