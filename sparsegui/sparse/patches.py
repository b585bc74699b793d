"""Cutting square patches out of an image, and putting them back."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sparsegui.arrays import Array
from sparsegui.kernels import kernel
from sparsegui.parallel import chunks, parallel_map
from sparsegui.progress import Progress

PATCHES_AT_ONCE = 8192


def patch_starts(length: int, size: int, stride: int = 1) -> Array:
    """Where patches begin along one side. The last always touches the far end."""
    return np.unique(np.append(np.arange(0, length - size, stride), length - size))


def patch_grid(tops: Array, lefts: Array) -> tuple[Array, Array]:
    """The corners of all patches on a grid, row by row."""
    return np.repeat(tops, len(lefts)), np.tile(lefts, len(tops))


@kernel(fastmath=True)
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


def patches_at(image: Array, tops: Array, lefts: Array, size: int) -> tuple[Array, Array]:
    """As `take_patches`, in grey or colour. A pixel's colours lie together; each has a mean."""
    if image.ndim == 2:
        patches, means = take_patches(image, tops, lefts, size)
        return patches, means[:, None]
    squares = sliding_window_view(image, (size, size), (0, 1))[tops, lefts].transpose(0, 2, 3, 1)
    pixels = np.ascontiguousarray(squares, np.float32).reshape(len(tops), size**2, image.shape[2])
    means = np.einsum("ipc->ic", pixels) / size**2
    return (pixels - means[:, None]).reshape(len(tops), size**2 * image.shape[2]), means


def with_means(patches: Array, means: Array) -> list[Array]:
    """The patches of each colour."""
    return [patches[:, at :: means.shape[1]] + means[:, at, None] for at in range(means.shape[1])]


@kernel()
def add_patches(canvas: Array, patches: Array, tops: Array, lefts: Array, size: int) -> None:
    """Add patches onto `canvas` at these corners."""
    for patch in range(len(tops)):
        for row in range(size):
            y, left = np.uint64(tops[patch] + row), np.uint64(lefts[patch])
            for column in range(size):
                canvas[y, left + np.uint64(column)] += patches[
                    patch, np.uint64(row * size + column)
                ]


def random_corners(allowed: Array, count: int, random: np.random.Generator) -> tuple[Array, Array]:
    """Up to `count` different positions where `allowed` is true, in row order."""
    places = np.flatnonzero(allowed)
    chosen = np.sort(random.choice(places, min(count, len(places)), replace=False, shuffle=False))
    return np.divmod(chosen, allowed.shape[1])


def sample_patches(image: Array, size: int, count: int) -> Array:
    """Up to `count` mean-free patches from all over the image; always the same ones."""
    everywhere = np.ones([length - size + 1 for length in image.shape[:2]], bool)
    corners = random_corners(everywhere, count, np.random.default_rng(0))
    return patches_at(image, *corners, size)[0]


def overlap_average(
    shape: tuple[int, ...],
    size: int,
    stride: int,
    make: Callable[[Array, Array], Sequence[Array]],
    progress: Progress,
) -> Array:
    """Images built from patches, a strip at a time, with overlaps averaged.

    `make` takes patch corners and returns, for each image to be built, the patches there.
    """
    tops, lefts = (patch_starts(side, size, stride) for side in shape)
    strips = [tops[rows] for rows in chunks(len(tops), max(1, PATCHES_AT_ONCE // len(lefts)))]

    def sum_strip(strip: Array) -> Array:
        rows, columns = patch_grid(strip, lefts)
        layers = make(rows, columns)
        canvases = np.zeros((len(layers), strip[-1] + size - strip[0], shape[1]), np.float32)
        for canvas, patches in zip(canvases, layers, strict=True):
            add_patches(canvas, patches, rows - strip[0], columns, size)
        return canvases

    sums = np.empty(0)
    for strip, canvases in zip(strips, parallel_map(sum_strip, strips), strict=True):
        if strip[0] == 0:
            sums = np.zeros((len(canvases), *shape), np.float32)
        sums[:, strip[0] : strip[-1] + size] += canvases
        progress(strip[-1] / shape[0], "Coding patches")
    down, across = (np.convolve(np.bincount(at), np.ones(size)) for at in (tops, lefts))
    sums /= down[:, None]
    sums /= across
    return sums


def rebuilt_from_patches(
    image: Array,
    size: int,
    stride: int,
    rebuild: Callable[[Array, Array, Array], Array],
    progress: Progress,
) -> Array:
    """A grey or colour image, after `rebuild` has had its mean-free patches and their corners."""

    def make(tops: Array, lefts: Array) -> list[Array]:
        patches, means = patches_at(image, tops, lefts, size)
        return with_means(rebuild(patches, tops, lefts), means)

    planes = overlap_average(image.shape[:2], size, stride, make, progress)
    return np.ascontiguousarray(np.moveaxis(planes, 0, 2)).reshape(image.shape)
