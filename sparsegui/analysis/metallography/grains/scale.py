"""Finding how large the grains are, by asking the network at each level of a pyramid."""

from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np
from scipy.special import expit

from sparsegui.analysis.metallography.grains.boundaries import (
    GRAINED,
    NEAR,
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
SHARP = 3
COARSER_FAVOURED = 1.3  # an octave: what is inside grains can pass for smaller grains


@dataclass(frozen=True)
class Size:
    """A rough mean intercept, and the grains' width over their height."""

    intercept: float
    aspect: float


def resized(picture: Array, shape: Array) -> Array:
    rows, columns = (max(1, round(side)) for side in shape)
    shrinking = rows <= picture.shape[0] and columns <= picture.shape[1]
    method = cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC
    return cv2.resize(picture, (columns, rows), interpolation=method)


def guess_size(picture: Array, present: Array, shape: Array, progress: Progress) -> Size:
    """The grains' size, in pixels of the picture as it would be if it had this `shape`."""
    opinions = []
    levels = range(max(0, int(np.log2(min(shape) / SMALLEST_LEVEL))) + 1)
    for level in reporting(levels, progress, "Finding the grains' size"):
        picture, present = (resized(at, shape / 2**level) for at in (picture, present))
        opinions.append(
            np.mean([_opinion(picture[at], present[at]) for at in _windows(present)], 0)
        )
    trust, octaves, down, across = np.transpose(opinions)
    guesses = levels + octaves / trust
    agreement = np.exp(-0.5 * (np.subtract.outer(guesses, guesses) / TRUSTED) ** 2)
    support = agreement * trust**2 * COARSER_FAVOURED ** np.array(levels)
    weights = support[support.sum(1).argmax()]
    intercept = USUAL_INTERCEPT * 2 ** np.average(guesses, weights=weights)
    return Size(float(intercept), float(weights @ down / (weights @ across)))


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


def _opinion(picture: Array, present: Array) -> Array:
    """How far the window is to be trusted; then, times that, the grains' size in octaves and how
    often boundaries are crossed down and across it."""
    found = NETWORK(local_contrast(picture))
    seen = present > 0 if present.any() else np.ones_like(present, bool)
    grained, octaves, near = expit(found[GRAINED][seen]), found[OCTAVES][seen], expit(found[NEAR])
    trust = grained**SHARP * np.exp(-0.5 * (octaves / TRUSTED) ** 2) + 1e-9
    steps = [np.abs(cv2.Sobel(near, -1, *way)[seen]) + 1e-3 for way in ((0, 1), (1, 0))]
    return np.array([np.mean(trust * at) for at in (1, octaves, *steps)])
