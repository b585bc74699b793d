"""Small matrix products inside kernels.

Not left to BLAS, whose rounding depends on a row's place in the batch and whose threads would fight
ours.
"""

import numpy as np

from sparsegui.arrays import Array
from sparsegui.kernels import kernel
from sparsegui.sparse.lanes import LANES, load, multiply_add, splat, store

PANEL = 2 * LANES  # columns handled in one go; widths are padded to a multiple


@kernel()
def aligned_zeros(size: int) -> Array:
    """Float32 zeros that start on a cache line; a vector that straddles two loads at half speed."""
    padded = np.zeros(size + 16, np.float32)
    start = -(np.int64(padded.ctypes.data) // 4) % 16
    return padded[start : start + size]


@kernel()
def product(left: Array, right: Array, result: Array) -> None:
    """`result` = `left` @ `right`, where `result` has room for a multiple of four rows.

    `right` is a matrix, or for a wide one, a stack of its panels: those stay in the cache.
    """
    count, length = left.shape
    width, row_step = result.shape[1], right.shape[-1]
    for column in range(0, width, PANEL):
        start = column * length if right.ndim == 3 else column
        for first in range(0, count, 4):
            last = count - 1
            second, third, fourth = min(first + 1, last), min(first + 2, last), min(first + 3, last)
            low1 = low2 = low3 = low4 = high1 = high2 = high3 = high4 = splat(0)
            for position in range(length):
                at = start + position * row_step
                low, high = load(right, at), load(right, at + LANES)
                value = splat(left[np.uint64(first), position])
                low1, high1 = multiply_add(value, low, low1), multiply_add(value, high, high1)
                value = splat(left[np.uint64(second), position])
                low2, high2 = multiply_add(value, low, low2), multiply_add(value, high, high2)
                value = splat(left[np.uint64(third), position])
                low3, high3 = multiply_add(value, low, low3), multiply_add(value, high, high3)
                value = splat(left[np.uint64(fourth), position])
                low4, high4 = multiply_add(value, low, low4), multiply_add(value, high, high4)
            at = first * width + column
            for low, high in ((low1, high1), (low2, high2), (low3, high3), (low4, high4)):
                store(result, at, low)
                store(result, at + LANES, high)
                at += width
