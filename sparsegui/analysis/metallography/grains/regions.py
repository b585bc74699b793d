"""From boundary probabilities to closed grains: flood, then merge across weak borders."""

import cv2
import numpy as np

from sparsegui.analysis.metallography.grains.boundaries import CERTAIN, Boundaries
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur
from sparsegui.kernels import kernel
from sparsegui.progress import Progress

FLOOR = 0.04  # lower probabilities are all alike
WEAKEST_BORDER = 0.52
VOID_BORDER = 0.63  # grains that meet only across a void stay apart
SMALLEST_CORE = 6  # pixels clear of boundaries and voids, where the mean intercept is about 21
PEARLITE_DISCOUNT = 0.8  # off a core, since coarse lamellae look like small grains


def closed_grains(found: Boundaries, progress: Progress) -> Array:
    """Labels from 1, with no gaps. Some numbers go unused."""
    void = found.void > CERTAIN / 2
    heights = blur(cv2.addWeighted(found.line, 0.65, found.near, 0.35, 0), 0.7)
    heights[void] = CERTAIN  # flooded last, and so evenly from all sides
    lowest = np.maximum(cv2.erode(heights, np.ones((5, 5), np.uint8)), round(FLOOR * CERTAIN))
    seeds = cv2.connectedComponents(((heights <= lowest) & ~void).view(np.uint8), connectivity=4)[1]
    progress(0.2, "Closing the grains")
    basins = _flooded(seeds, heights)
    progress(0.5, "Closing the grains")
    cores = _cores(basins, found.near, found.void, found.second_phase, PEARLITE_DISCOUNT)
    strengths = np.maximum(found.near, void * np.uint8(VOID_BORDER * CERTAIN))
    return _merged(basins, strengths, cores, progress)


@kernel()
def _cores(basins: Array, near: Array, void: Array, second_phase: Array, discount: float) -> Array:
    cores = np.zeros(basins.max() + 1)
    for at in np.ndindex(basins.shape):
        clear = max(0.0, 1 - 1.5 * max(near[at], void[at]) / CERTAIN)
        cores[basins[at]] += clear * (1 - discount * second_phase[at] / CERTAIN)
    return cores


def borders(labels: Array, values: Array) -> tuple[Array, Array]:
    """For every two unlike pixels side by side: their labels, and the mean of their values."""
    pairs, means = [], []
    for first, second in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        unlike = labels[first] != labels[second]
        pairs.append([labels[first][unlike], labels[second][unlike]])
        means.append(values[first][unlike] / 2 + values[second][unlike] / 2)
    return np.hstack(pairs), np.hstack(means)


def _merged(basins: Array, near: Array, cores: Array, progress: Progress) -> Array:
    """In each round, two regions join if their border is weak and the weakest that either has."""
    pairs, sums = borders(basins, near)
    lengths, count = np.ones_like(sums, int), len(cores)
    names = np.arange(count, dtype=np.int32)
    while True:
        progress(0.7, "Closing the grains")
        keys, border = np.unique(
            pairs.min(0).astype(np.int64) * count + pairs.max(0), return_inverse=True
        )
        pairs = np.array(np.divmod(keys, count))
        sums, lengths = np.bincount(border, sums), np.bincount(border, lengths)
        strengths = sums / lengths / CERTAIN - (cores[pairs].min(0) < SMALLEST_CORE)
        weak = np.flatnonzero(strengths < WEAKEST_BORDER)
        if not len(weak):
            return names[basins]
        renamed = _joined(pairs[:, weak[np.argsort(strengths[weak], kind="stable")]], count)
        names, pairs = renamed[names], renamed[pairs]
        cores = np.bincount(renamed, cores, count)
        apart = pairs[0] != pairs[1]
        pairs, sums, lengths = pairs[:, apart], sums[apart], lengths[apart]


@kernel()
def _joined(pairs: Array, count: int) -> Array:
    """New names, given the weak borders from the weakest up. Each region takes part once."""
    names, met = np.arange(count).astype(np.int32), np.zeros(count, np.bool_)
    for at in range(pairs.shape[1]):
        first, second = pairs[0, at], pairs[1, at]
        if not (met[first] or met[second]):
            names[second] = first
        met[first] = met[second] = True
    return names


@kernel()
def _flooded(seeds: Array, heights: Array) -> Array:
    """A watershed in place, with a queue for each height: many times scikit-image's speed."""
    columns = seeds.shape[1]
    labels, levels = seeds.reshape(-1), heights.reshape(-1)
    following = np.full(len(labels), -1, np.int32)
    heads, tails = np.full(CERTAIN + 1, -1, np.int32), np.full(CERTAIN + 1, -1, np.int32)
    for at in range(len(labels)):
        if labels[at]:
            _queue(at, levels[at], heads, tails, following)
    for level in range(CERTAIN + 1):
        at = heads[level]
        while at >= 0:
            column = at % columns
            left, right = at - (column > 0), at + (column < columns - 1)
            for other in (at - columns, left, right, at + columns):
                if 0 <= other < len(labels) and not labels[other]:
                    labels[other] = labels[at]
                    _queue(other, max(level, levels[other]), heads, tails, following)
            at = following[at]
    return seeds


@kernel(inline="always")
def _queue(pixel: int, level: int, heads: Array, tails: Array, following: Array) -> None:
    if heads[level] < 0:
        heads[level] = pixel
    else:
        following[tails[level]] = pixel
    tails[level] = pixel
