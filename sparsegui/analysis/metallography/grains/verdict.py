"""Whether a picture shows grains at all, and what to doubt about those that were found."""

import numpy as np

from sparsegui.analysis.metallography.grains.boundaries import CERTAIN, USUAL_INTERCEPT, Boundaries
from sparsegui.analysis.metallography.grains.regions import borders
from sparsegui.arrays import Array

# Grains counted, and the probability that they need: a few lumps easily pass for a few grains.
# Set on the steels, every other picture of exone and colour, and every sixth of UHCS.
COUNTS, NEEDED = (4, 12, 40), (0.99, 0.93, 0.6)
SURE, SURE_SHARE = 0.97, 0.3  # or else so much of the field is beyond doubt
LIKELY = 0.85
CLEAR_BORDERS = 0.8  # their mean probability
VAST, DARK = 25, 0.7  # in squared intercepts; of the metal's brightness
FEWEST_PIXELS = 8  # in a mean intercept


def shows_grains(found: Boundaries, grains: Array) -> bool:
    """Whether the picture shows a grain structure at all.

    `grains` are 0 where the picture is not to be judged.
    """
    count = np.count_nonzero(np.bincount(grains.ravel())[1:])
    if count < COUNTS[0]:
        return False
    grained = found.grained[grains > 0]
    if count >= COUNTS[-1] and np.mean(grained > SURE * CERTAIN) > SURE_SHARE:
        return True
    return bool(grained.mean() > np.interp(count, COUNTS, NEEDED) * CERTAIN)


def mounting(found: Boundaries, grains: Array, levels: Array) -> Array:
    """For each label, whether it lies beyond the specimen's edge: it reaches the picture's border,
    is vast, shows no grains and is far darker than what does."""
    areas = np.bincount(grains.ravel())
    mount = np.zeros(len(areas), bool)
    mount[grains[[0, -1]]] = mount[grains[:, [0, -1]]] = True
    mount &= areas > VAST * USUAL_INTERCEPT**2
    metal = found.grained > LIKELY * CERTAIN
    for label in np.flatnonzero(mount):
        inside = grains == label
        others = levels[metal & ~inside]
        dark = len(others) and np.median(levels[inside]) < DARK * np.median(others)
        mount[label] = dark and found.grained[inside].mean() < LIKELY * CERTAIN
    return mount


def doubts_about(found: Boundaries, grains: Array, intercept: float) -> list[str]:
    doubts = []
    pairs, strengths = borders(grains, found.near)
    strengths = strengths[pairs.all(0)]
    if found.grained[grains > 0].mean() < LIKELY * CERTAIN:
        doubts.append("Parts of the picture do not look like grains. Check the outlines.")
    elif len(strengths) and strengths.mean() < CLEAR_BORDERS * CERTAIN:
        doubts.append("Many boundaries are faint or broken. Check the outlines.")
    if intercept < FEWEST_PIXELS:
        doubts.append(
            "The grains are only a few pixels wide, so the smallest are missed. "
            "Use a higher magnification."
        )
    return doubts
