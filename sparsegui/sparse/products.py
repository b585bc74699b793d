"""Small matrix products inside kernels.

Not left to BLAS, whose rounding depends on a row's place in the batch and whose threads would fight
ours.
"""

from typing import Any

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
    in_sixes = count - count % 12  # twelve sums keep the multipliers busy, and eight do not quite
    for column in range(0, result.shape[1], PANEL):
        start = column * length if right.ndim == 3 else column
        for first in range(0, in_sixes, 6):
            _rows(left, first, right, start, result, column, True)
        for first in range(in_sixes, count, 4):
            _rows(left, first, right, start, result, column, False)


@kernel(forceinline=True)
def _rows(
    left: Array, first: int, right: Array, start: int, result: Array, column: int, six: bool
) -> None:
    """One panel of four or six rows."""
    last, width = len(left) - 1, result.shape[1]
    second, third, fourth = min(first + 1, last), min(first + 2, last), min(first + 3, last)
    sums1 = sums2 = sums3 = sums4 = sums5 = sums6 = splat(0), splat(0)
    for position in range(left.shape[1]):
        at = start + position * right.shape[-1]
        panel = load(right, at), load(right, at + LANES)
        sums1 = _added(left[np.uint64(first), position], panel, sums1)
        sums2 = _added(left[np.uint64(second), position], panel, sums2)
        sums3 = _added(left[np.uint64(third), position], panel, sums3)
        sums4 = _added(left[np.uint64(fourth), position], panel, sums4)
        if six:
            sums5 = _added(left[np.uint64(first + 4), position], panel, sums5)
            sums6 = _added(left[np.uint64(first + 5), position], panel, sums6)
    at = first * width + column
    _put(result, at, width, sums1, sums2)
    _put(result, at + 2 * width, width, sums3, sums4)
    if six:
        _put(result, at + 4 * width, width, sums5, sums6)


@kernel(forceinline=True)
def _added(weight: float, panel: Any, sums: Any) -> tuple[Any, Any]:
    weights = splat(weight)
    return multiply_add(weights, panel[0], sums[0]), multiply_add(weights, panel[1], sums[1])


@kernel(forceinline=True)
def _put(result: Array, at: int, width: int, upper: Any, lower: Any) -> None:
    store(result, at, upper[0])
    store(result, at + LANES, upper[1])
    store(result, at + width, lower[0])
    store(result, at + width + LANES, lower[1])
