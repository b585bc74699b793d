"""The paper's split of patches into smooth, texture and edge."""

from collections.abc import Iterable
from enum import IntEnum

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.fusion.settings import EDGE_COHERENCE, SMOOTH_VARIANCE

PATCH_SIZE = 8


class BlockClass(IntEnum):
    """Ordered so that a position takes the highest class that any source gives it."""

    SMOOTH = 0
    TEXTURE = 1
    EDGE = 2


def classify_patches(
    greys: Iterable[Array],
    smooth_variance: float = SMOOTH_VARIANCE,
    edge_coherence: float = EDGE_COHERENCE,
) -> Array:
    """The `BlockClass` of the patch whose top left corner is at each position.

    Smooth where every source's variance is at most `smooth_variance`. Otherwise, with s1 ≥ s2 the
    singular values of a patch's 64×2 gradient matrix, texture where every source has
    (s1 − s2)/(s1 + s2) ≤ `edge_coherence`, and edge where one has more.
    """
    detailed = oriented = np.zeros((), bool)
    for source in greys:
        grey = source.astype(np.float64)
        detailed = detailed | (_patch_means(grey**2) - _patch_means(grey) ** 2 > smooth_variance)
        oriented = oriented | (_coherence(grey) > edge_coherence)
    classes = np.where(oriented, np.uint8(BlockClass.EDGE), np.uint8(BlockClass.TEXTURE))
    return np.where(detailed, classes, np.uint8(BlockClass.SMOOTH))


def _coherence(grey: Array) -> Array:
    """The squared singular values are the eigenvalues of the 2×2 structure tensor."""
    down, across = np.gradient(grey)
    xx, yy, xy = (_patch_means(product) for product in (across**2, down**2, across * down))
    spread = np.hypot(xx - yy, 2 * xy)
    larger, smaller = (np.sqrt(np.maximum(xx + yy + sign * spread, 0)) for sign in (1, -1))
    return (larger - smaller) / np.maximum(larger + smaller, 1e-3)


def _patch_means(image: Array) -> Array:
    means = cv2.blur(image, (PATCH_SIZE, PATCH_SIZE), anchor=(0, 0))
    return means[: 1 - PATCH_SIZE, : 1 - PATCH_SIZE]
