"""Finding how large the grains are, by asking the network at each level of a pyramid."""

from itertools import product

import cv2
import numpy as np
from scipy.special import expit

from sparsegui.analysis.metallography.grains.boundaries import (
    GRAINED,
    NETWORK,
    OCTAVES,
    STEP,
    USUAL_INTERCEPT,
)
from sparsegui.analysis.metallography.grains.contrast import local_contrast
from sparsegui.arrays import Array
from sparsegui.progress import Progress, reporting

WINDOW, WINDOWS = 192, 4  # what is seen of a large level
SMALLEST_LEVEL = 40  # pixels a side
TRUSTED = 0.8  # octaves from the usual size, as a sigma


def resized(picture: Array, shape: Array) -> Array:
    rows, columns = (max(1, round(side)) for side in shape)
    shrinking = rows <= picture.shape[0] and columns <= picture.shape[1]
    method = cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC
    return cv2.resize(picture, (columns, rows), interpolation=method)


def guess_intercept(picture: Array, present: Array, shape: Array, progress: Progress) -> float:
    """Roughly, in pixels of the picture as it would be if it had this `shape`."""
    guesses, weights = [], []
    levels = range(max(0, int(np.log2(min(shape) / SMALLEST_LEVEL))) + 1)
    for level in reporting(levels, progress, "Finding the grains' size"):
        picture, present = (resized(at, shape / 2**level) for at in (picture, present))
        grained, octaves = np.hstack(
            [_opinions(picture[at], present[at]) for at in _windows(present)]
        )
        trust = grained * np.exp(-0.5 * (octaves / TRUSTED) ** 2) + 1e-9
        guesses.append(level + np.average(octaves, weights=trust))
        weights.append(trust.mean())
    apart = np.subtract.outer(guesses, guesses)
    support = np.exp(-0.5 * (apart / TRUSTED) ** 2) * np.square(weights)
    return float(
        USUAL_INTERCEPT * 2 ** np.average(guesses, weights=support[support.sum(1).argmax()])
    )


def _windows(present: Array) -> list[tuple[slice, slice]]:
    """A few that are spread over the picture, where the fewest pixels are missing."""
    if present.size <= WINDOWS * WINDOW**2:
        return [np.s_[:, :]]
    starts = (
        range(side % WINDOW // 2 * (side > WINDOW), max(1, side - WINDOW + 1), WINDOW)
        for side in present.shape
    )
    windows = [np.s_[top : top + WINDOW, left : left + WINDOW] for top, left in product(*starts)]
    shares = np.array([present[at][::STEP, ::STEP].mean() for at in windows])
    full = np.flatnonzero(shares >= 0.8 * shares.max())
    golden = (np.arange(1, WINDOWS + 1) * 0.618) % 1
    return [windows[at] for at in np.unique(full[(golden * len(full)).astype(int)])]


def _opinions(picture: Array, present: Array) -> Array:
    """For each cell, the probability of grains and their size in octaves."""
    found = NETWORK(local_contrast(picture))[:, ::STEP, ::STEP]
    seen = present[::STEP, ::STEP] > 0
    return (
        np.array([expit(found[GRAINED][seen]), found[OCTAVES][seen]])
        if seen.any()
        else np.zeros((2, 1))
    )
