"""Cutting square patches out of a grey image, and putting them back."""

import numpy as np
from numba import njit

from sparsegui.arrays import Array


def patch_starts(length: int, size: int, stride: int = 1) -> Array:
    """Where patches begin along one side. The last always touches the far end."""
    return np.unique(np.append(np.arange(0, length - size, stride), length - size))


def patch_grid(tops: Array, lefts: Array) -> tuple[Array, Array]:
    """The corners of all patches on a grid, row by row."""
    return np.repeat(tops, len(lefts)), np.tile(lefts, len(tops))


@njit(nogil=True, cache=True, fastmath=True)
def take_patches(image: Array, tops: Array, lefts: Array, size: int) -> tuple[Array, Array]:
    """The patches at these corners, one a row with its mean removed, and the means."""
    patches = np.empty((len(tops), size * size), np.float32)
    means = np.empty(len(tops), np.float32)
    for patch in range(len(tops)):
        for row in range(size):
            y, left = np.uint64(tops[patch] + row), np.uint64(lefts[patch])
            for column in range(size):
                patches[patch, np.uint64(row * size + column)] = image[y, left + np.uint64(column)]
        total = np.float32(0)
        for position in range(size * size):
            total += patches[patch, position]
        mean = total / np.float32(size * size)
        for position in range(size * size):
            patches[patch, position] -= mean
        means[patch] = mean
    return patches, means


@njit(nogil=True, cache=True)
def add_patches(canvas: Array, patches: Array, tops: Array, lefts: Array, size: int) -> None:
    """Add patches onto `canvas` at these corners."""
    for patch in range(len(tops)):
        for row in range(size):
            y, left = np.uint64(tops[patch] + row), np.uint64(lefts[patch])
            for column in range(size):
                canvas[y, left + np.uint64(column)] += patches[
                    patch, np.uint64(row * size + column)
                ]
