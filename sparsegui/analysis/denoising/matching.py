"""Finding the patches near a reference patch that are most like it."""

import numpy as np

from sparsegui.arrays import Array
from sparsegui.kernels import kernel
from sparsegui.sparse.lanes import LANES, load, multiply_add, splat, store

WINDOW = 48  # candidate positions a side: a multiple of any number of lanes
SLACK = 4  # a group may exceed its size by this many, which spares an exact selection
NEARNESS = 1e-3  # squared levels for each squared pixel of distance: settles ties in flat areas


def patch_offsets(pixels: int, width: int) -> Array:
    """Where a round patch's pixels lie from its corner, in an image of this width."""
    rows, columns = np.nonzero(patch_mask(pixels))
    return (rows * width + columns).astype(np.uint64)


def patch_mask(pixels: int) -> Array:
    """6×6 without its corners, or 8×8: each fills whole vectors."""
    if pixels == 64:
        return np.ones((8, 8), bool)
    mask = np.ones((6, 6), bool)
    mask[::5, ::5] = False
    return mask


@kernel(fastmath=True)
def match(
    image: Array,
    offsets: Array,
    side: int,
    y: int,
    x: int,
    size: int,
    distances: Array,
    group: Array,
) -> int:
    """Fill `group` with the flat positions of the best matches, the reference first; count them.

    `image` must be at least WINDOW + `side` pixels each way.
    """
    height, width = image.shape
    top = min(max(y - WINDOW // 2, 0), height - side + 1 - WINDOW)
    left = min(max(x - WINDOW // 2, 0), width - side + 1 - WINDOW)
    flat, own = image.reshape(-1), np.uint64(y * width + x)
    for row in range(0, WINDOW, 4):
        for column in range(0, WINDOW, LANES):
            first = second = third = fourth = splat(0)
            for offset in offsets:
                value, at = (
                    splat(flat[own + offset]),
                    (top + row) * width + left + column + np.int64(offset),
                )
                gap = multiply_add(value, splat(-1), load(flat, at))
                first = multiply_add(gap, gap, first)
                gap = multiply_add(value, splat(-1), load(flat, at + width))
                second = multiply_add(gap, gap, second)
                gap = multiply_add(value, splat(-1), load(flat, at + 2 * width))
                third = multiply_add(gap, gap, third)
                gap = multiply_add(value, splat(-1), load(flat, at + 3 * width))
                fourth = multiply_add(gap, gap, fourth)
            for below, sums in enumerate((first, second, third, fourth)):
                store(distances, (row + below) * WINDOW + column, sums)
    for row in range(WINDOW):
        for column in range(WINDOW):
            away = np.float32(top + row - y) ** 2 + np.float32(left + column - x) ** 2
            distances[np.uint64(row * WINDOW + column)] += np.float32(NEARNESS) * away
    distances[(y - top) * WINDOW + x - left] = 1e30
    sure, tied = _limits(distances, size - 1)
    group[0], count = own, 1
    for row in range(WINDOW):
        for column in range(WINDOW):
            group[count] = (top + row) * width + left + column
            count += distances[np.uint64(row * WINDOW + column)] <= sure
    for at in range(WINDOW * WINDOW):
        if count >= size:
            break
        if sure < distances[at] <= tied:
            group[count] = (top + at // WINDOW) * width + left + at % WINDOW
            count += 1
    return count


@kernel(fastmath=True)
def _limits(distances: Array, wanted: int) -> tuple[float, float]:
    """A distance that about `wanted` are within, twice; or if ties forbid, one either side."""
    low, high = np.float32(NEARNESS / 2), np.float32(1e20)
    for _ in range(24):
        middle, within = np.float32(np.sqrt(np.float64(low) * high)), np.int32(0)
        for at in range(WINDOW * WINDOW):
            within = np.int32(within + (distances[at] <= middle))
        if wanted <= within <= wanted + SLACK:
            return float(middle), float(middle)
        low, high = (middle, high) if within < wanted else (low, middle)
    return float(low), float(high)
