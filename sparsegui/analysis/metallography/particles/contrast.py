"""The levels of dark particles and of their matrix, whatever share of the field they take."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from sparsegui.analysis.metallography.particles.planes import (
    LEVELS,
    counts_of,
    quantile,
    slopes_of,
    square,
    within,
)
from sparsegui.arrays import Array

INSETS = (3, 5, 9, 15)  # widths of the squares that must fit in a particle, for its inside
ENOUGH_INSIDE = 0.15  # of the particles' area
CLEAR = 5  # times the matrix's scatter: a smaller step is the matrix's own texture
FAINTEST = 6  # levels
FEWEST_PIXELS = 6


@dataclass(frozen=True)
class Contrast:
    particles: float
    matrix: float
    scatter: float = 0  # of the matrix

    @property
    def depth(self) -> float:
        return self.matrix - self.particles

    def at(self, share: float) -> float:
        """The level that lies this share of the way up to the matrix."""
        return self.particles + share * self.depth


def contrasts(plane: Array, soft: Array, present: Array | None) -> list[Contrast]:
    """The contrasts whose halfway level marks out the very particles that they were measured in.

    The one with the most sharp outline comes first. `soft` is the plane a little blurred.
    """
    counts = counts_of(soft, present)
    above = counts * (LEVELS[:, None] < LEVELS)
    matrix, insides = quantile(above, 0.5), inside_levels(plane, soft, present)
    depths, scatter = matrix - insides, quantile(above, 0.84) - matrix
    below = counts.cumsum()
    usable = (below >= FEWEST_PIXELS) & above.any(axis=1)
    rising = np.where(usable, (insides + matrix) / 2 > LEVELS, below < FEWEST_PIXELS)
    settled = np.flatnonzero(rising[:-1] & ~rising[1:] & usable[1:]) + 1
    settled = settled[depths[settled] >= np.maximum(CLEAR * scatter[settled], FAINTEST)]
    if len(settled) > 1:
        settled = settled[np.argsort(-_sharpness(soft, present)[settled], kind="stable")]
    return [
        Contrast(*each) for each in np.column_stack([insides, matrix, scatter])[settled].tolist()
    ]


def inside_levels(plane: Array, soft: Array, present: Array | None) -> Array:
    """For each threshold, the median level well inside what lies at or under it."""
    areas = counts_of(soft, present).cumsum()
    pits = within(soft == cv2.erode(soft, square(3)), present)
    levels = quantile(_joint(soft, plane, pits), 0.5)
    for width in INSETS:
        counts = _joint(cv2.dilate(soft, square(width)), plane, present)
        enough = counts.sum(axis=1) > ENOUGH_INSIDE * areas
        levels = np.where(enough, quantile(counts, 0.5), levels)
    return levels


def _joint(first: Array, second: Array, where: Array | None) -> Array:
    """For each level, the histogram of `second` where `first` is no higher."""
    mask = None if where is None else where.view(np.uint8)
    counts = cv2.calcHist([first, second], [0, 1], mask, [256, 256], [0, 256, 0, 256])
    return counts.cumsum(axis=0, dtype=float)


def _sharpness(soft: Array, present: Array | None) -> Array:
    """For each level, about the length of its contours times the square of their slope."""
    slopes = slopes_of(soft)
    steep = within(slopes > 1, present)
    return ndimage.gaussian_filter1d(np.bincount(soft[steep], slopes[steep] ** 3, 256), 3)
