"""Each frame's place from one end of the focus to the other, in whatever order they came."""

import math

import numpy as np

from sparsegui.analysis.fusion.focus_measures import BRIGHTNESS, DETAILS, FLOORS, SEEN_STEP
from sparsegui.arrays import Array
from sparsegui.imaging.filters import shrink
from sparsegui.lazy import deferred

SIGNATURE_CELLS = 300
FEWEST_TO_ORDER = 4  # frames
BETWEEN = 0.85  # of the distance between two frames, from each to one that lies between them
AS_GIVEN = 0.8  # what the distance between frames that came one after the other counts
OUT_OF_ORDER = 0.9  # a way through the frames that is this much shorter than the given one
_linkage = deferred("scipy.cluster.hierarchy:linkage")
_leaves = deferred("scipy.cluster.hierarchy:leaves_list")


def signature(measures: Array) -> Array:
    """Frames of like focus are sharp in like places, and spread their light alike."""
    factor = math.ceil(math.sqrt(measures[0].size / SIGNATURE_CELLS))
    small = np.array([shrink(np.nan_to_num(each), factor) for each in measures])
    planes = np.log(small[DETAILS] + FLOORS), small[BRIGHTNESS] / (4 * SEEN_STEP)
    return np.concatenate(planes, axis=None)


def focus_positions(signatures: Array) -> Array:
    """They run the way that most of the frames came, or else from the first to the last."""
    given = np.arange(count := len(signatures))
    distances = np.array([np.linalg.norm(signatures - each, axis=1) for each in signatures])
    steps = distances[given[:-1], given[1:]]
    between = np.maximum(distances[:-1], distances[1:]) < BETWEEN * steps[:, None]
    # One may be a mirror image: blur looks alike before and behind a flat subject.
    if between.sum(axis=1).max() < 2:
        return given
    distances[np.abs(given - given[:, None]) == 1] *= AS_GIVEN
    way = _leaves(_linkage(distances[np.triu_indices(count, 1)], "average", optimal_ordering=True))
    if distances[way[:-1], way[1:]].sum() >= OUT_OF_ORDER * AS_GIVEN * steps.sum():
        return given
    positions = np.argsort(way)
    trend = np.sign(np.diff(positions)).sum() or positions[-1] - positions[0]
    return positions if trend > 0 else count - 1 - positions
