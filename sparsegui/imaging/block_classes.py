"""The paper's split of patches into smooth, texture and edge."""

from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import partial

import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging import EDGE_COHERENCE, SMOOTH_VARIANCE
from sparsegui.imaging.filters import patch_means, patch_variances
from sparsegui.parallel import chunks, parallel_map

PATCH_SIZE = 8
STRIP_ROWS = 48


class BlockClass(IntEnum):
    """Ordered so that a position takes the highest class that any source gives it."""

    SMOOTH = 0
    TEXTURE = 1
    EDGE = 2


def classify_patches(
    greys: Iterable[Array],
    smooth_variance: float = SMOOTH_VARIANCE,
    edge_coherence: float = EDGE_COHERENCE,
    pause: Callable[[], None] = lambda: None,
) -> Array:
    """The `BlockClass` of the patch whose top left corner is at each position.

    Smooth where every source's variance is at most `smooth_variance`. Otherwise, with s1 ≥ s2 the
    singular values of a patch's 64×2 gradient matrix, texture where every source has
    (s1 − s2)/(s1 + s2) ≤ `edge_coherence`, and edge where one has more.
    """
    detailed = oriented = np.zeros((), bool)
    for grey in greys:
        strips = chunks(len(grey) - PATCH_SIZE + 1, STRIP_ROWS)
        test = partial(_test_strip, grey, smooth_variance, edge_coherence)
        tested = []
        for strip in parallel_map(test, strips):
            tested.append(strip)
            pause()
        own_detailed, own_oriented = np.concatenate(tested, axis=1)
        detailed, oriented = detailed | own_detailed, oriented | own_oriented
    classes = np.where(oriented, np.uint8(BlockClass.EDGE), np.uint8(BlockClass.TEXTURE))
    return np.where(detailed, classes, np.uint8(BlockClass.SMOOTH))


def _test_strip(grey: Array, smooth_variance: float, edge_coherence: float, tops: slice) -> Array:
    """Which patches with these top rows are not smooth, and which have one direction."""
    start = max(tops.start - 1, 0)  # a row more either side, for the gradients
    strip = grey[start : tops.stop + PATCH_SIZE].astype(np.float64)
    variance = patch_variances(strip, PATCH_SIZE)
    tests = np.stack([variance > smooth_variance, _coherence(strip) > edge_coherence])
    return tests[:, tops.start - start : tops.stop - start]


def _coherence(grey: Array) -> Array:
    """The squared singular values are the eigenvalues of the 2×2 structure tensor."""
    down, across = np.gradient(grey)
    xx, yy, xy = (
        patch_means(product, PATCH_SIZE) for product in (across**2, down**2, across * down)
    )
    spread = np.hypot(xx - yy, 2 * xy)
    larger, smaller = (np.sqrt(np.maximum(xx + yy + sign * spread, 0)) for sign in (1, -1))
    return (larger - smaller) / np.maximum(larger + smaller, 1e-3)
