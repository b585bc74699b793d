"""Growing strokes to the edges of their features, in smooth phases that look alike.

Such phases are told apart by their rims, which strokes amid large features do not show.
"""

import cv2
import numpy as np
from skimage.segmentation import watershed

from sparsegui.analysis.metallography.mapping.looks import (
    distance_to,
    looks_in,
    phases_in,
    stands_out,
    strokes_of,
)
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur
from sparsegui.imaging.image import UNLABELLED

REACH = 32  # pixels
SMOOTHING = 1.5
USUAL, FLAT = 0.75, 1.4  # ground is flat up to a multiple of this quantile of the painted slopes
EDGES = 0.95  # the quantile of the slopes around the strokes that stands for an edge
SMOOTH = 0.6  # of an edge's slope, which a smooth phase's flat parts stay under


def grown(labels: Array, levels: Array, tints: Array | None) -> Array:
    phases = phases_in(labels)
    if len(phases) < 2:
        return labels
    strokes = list(strokes_of(labels, REACH + 2))
    looks = [np.atleast_3d(blur(looks_in(levels, tints, at), SMOOTHING)) for _, at, _ in strokes]

    def under(values: list[Array], phase: int) -> Array:
        parts = zip(strokes, values, strict=True)
        return np.concatenate([each[mask] for (own, _, mask), each in parts if own == phase])

    apart = stands_out([under(looks, phase) for phase in phases])
    alike = ~(apart | apart.T | np.eye(len(phases), dtype=bool))
    if not alike.any():
        return labels
    slopes = [_slopes(each) for each in looks]
    flat = FLAT * np.array([np.quantile(under(slopes, phase), USUAL) for phase in phases])
    edge = np.quantile(np.concatenate([each[::3, ::3].ravel() for each in slopes]), EDGES)
    smooth = flat < SMOOTH * edge
    # A stroke would leak into a rough phase that has its look between the rough parts.
    growing = smooth & (alike & smooth).any(axis=1) & (apart | smooth).all(axis=1)
    result, nearest = labels.copy(), np.where(labels == UNLABELLED, np.uint8(REACH), np.uint8(0))
    for (phase, window, stroke), slope in zip(strokes, slopes, strict=True):
        if growing[place := phases.index(phase)]:
            distance = distance_to(stroke)
            won = _basin(stroke, slope, flat[place], distance) & (distance < nearest[window])
            result[window][won], nearest[window][won] = phase, distance[won]
    return result


def _slopes(looks: Array) -> Array:
    squares = sum(cv2.Sobel(looks, -1, *order) ** 2 for order in ((1, 0), (0, 1)))
    return np.sqrt(np.atleast_3d(squares).sum(axis=2))


def _basin(stroke: Array, slopes: Array, limit: float, distance: Array) -> Array:
    """The flat ground that the stroke touches, as far as the steepest line around it."""
    near = distance < REACH
    flat = near & (slopes <= limit)
    count, parts = cv2.connectedComponents(flat.view(np.uint8), connectivity=4)
    touched = np.bincount(parts[stroke & flat], minlength=count) > 0
    own = np.take(touched, np.asarray(parts, np.intp)) | stroke
    others = ~own & (flat | (slopes <= cv2.erode(slopes, np.ones((3, 3), np.uint8))))
    # Only the slopes between them need flooding.
    between = cv2.dilate((near & ~own & ~others).view(np.uint8), np.ones((3, 3), np.uint8)) > 0
    return own | (watershed(slopes, own + 2 * others, mask=between & near) == 1)
