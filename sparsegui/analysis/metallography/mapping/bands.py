"""Clearing strays from the map of a layered field.

Layers that look alike are told apart by where they lie, and strokes do not show every pore and
crack in each. So where the map is plainly a stack of bands, their phases have no islands.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy import ndimage

from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur
from sparsegui.imaging.image import UNLABELLED

SIDE = 256  # bands are sought in a map reduced to this
SMOOTHING = 2.0
LEAST_BAND = 0.02  # of the field
ACROSS = 0.8  # of the field's width or height, which a band runs along
MOST_BANDS = 5
COVER = 0.8  # the least share of the field, and of a layer's phase half that, which is in bands
SLACK = 2  # reduced pixels, within which a band's outline keeps its detail


def without_strays(labels: Array, phases: Sequence[int]) -> Array:
    """The map with stray islands of these `phases` cleared, if those form bands."""
    if not phases:
        return labels
    step = max(1, round(max(labels.shape) / SIDE))
    small = labels[step // 2 :: step, step // 2 :: step]
    bands = _bands(small)
    if bands is None:
        return labels
    nearest = ndimage.distance_transform_edt(bands == UNLABELLED, None, False, True)
    size, result = labels.shape[::-1], labels.copy()
    filled = bands[tuple(nearest)]
    stacked = cv2.resize(filled, size, interpolation=cv2.INTER_NEAREST_EXACT)
    for phase in phases:
        if (bands == phase).sum() > COVER / 2 * (small == phase).sum():
            near = cv2.dilate(
                (filled == phase).view(np.uint8), np.ones((2 * SLACK + 1,) * 2, np.uint8)
            )
            far = cv2.resize(near, size, interpolation=cv2.INTER_NEAREST_EXACT) == 0
            np.copyto(result, stacked, where=far & (labels == phase))
    return result


def _bands(labels: Array) -> Array | None:
    """The regions that run from side to side, with the rest UNLABELLED, if they fill the field."""
    present = labels != UNLABELLED
    if len(phases := np.unique(labels[present])) < 2:
        return None
    votes = [blur((labels == phase).astype(np.float32), SMOOTHING) for phase in phases]
    smooth = np.where(present, phases[np.argmax(votes, axis=0)], UNLABELLED)
    whole = np.array(cv2.boundingRect(present.view(np.uint8))[2:])
    bands, count = np.full_like(labels, UNLABELLED), 0
    for phase in phases:
        _, parts, boxes, _ = cv2.connectedComponentsWithStats((smooth == phase).view(np.uint8))
        long = (boxes[:, 2:4] >= ACROSS * whole).any(axis=1)
        for number in np.flatnonzero(long & (boxes[:, 4] > LEAST_BAND * present.sum())):
            if number:
                bands[parts == number], count = phase, count + 1
    covered = np.count_nonzero(bands != UNLABELLED) >= COVER * present.sum()
    return bands if covered and 3 <= count <= MOST_BANDS else None
