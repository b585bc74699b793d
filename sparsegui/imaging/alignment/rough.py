"""Rough transforms to refine from, for movements of any size."""

from collections.abc import Iterator

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import scale_of, similarity
from sparsegui.imaging.alignment.likeness import THUMBNAIL_SIDE, band, reduce

KEY_POINT_SIDES = 800, 200  # in the smaller copies, a sharp and a blurred frame look alike
LARGEST_SCALE = 20


def is_plausible(transform: Array) -> bool:
    return bool(np.isfinite(transform).all()) and (
        1 / LARGEST_SCALE < scale_of(transform) < LARGEST_SCALE
    )


def rough_transforms(fixed: Array, moving: Array) -> Iterator[Array]:
    """Guesses, each worked out only when the one before was no good."""
    yield _best_shift(fixed, moving) if fixed.shape == moving.shape else np.eye(3)
    for side in KEY_POINT_SIDES:
        if (matched := _match_key_points(fixed, moving, side)) is not None:
            yield matched


def _best_shift(fixed: Array, moving: Array) -> Array:
    """Up to a quarter of the frame each way."""
    factor = max(1, max(fixed.shape) / THUMBNAIL_SIDE)
    one, other = (band(reduce(grey, factor)) for grey in (fixed, moving))
    top, left = (side // 4 for side in one.shape)
    middle = one[top : one.shape[0] - top, left : one.shape[1] - left]
    x, y = cv2.minMaxLoc(cv2.matchTemplate(other, middle, cv2.TM_CCOEFF_NORMED))[3]
    return similarity(x=(x - left) * factor, y=(y - top) * factor)


def _match_key_points(fixed: Array, moving: Array, side: int) -> Array | None:
    points, descriptors = [], []
    for grey in (fixed, moving):
        factor = max(1, max(grey.shape) / side)
        small = reduce(grey, factor)
        stretched = np.interp(small, (small.min(), small.max() + 1e-3), (0, 255)).astype(np.uint8)
        keys, found = cv2.SIFT.create(2000, contrastThreshold=0.01).detectAndCompute(
            stretched, None
        )
        if len(keys) < 6:
            return None
        points.append((np.array([key.pt for key in keys]) + 0.5) * factor - 0.5)
        descriptors.append(found)
    nearest = cv2.BFMatcher().knnMatch(descriptors[0], descriptors[1], k=2)
    pairs = [(a.queryIdx, a.trainIdx) for a, b in nearest if a.distance < 0.8 * b.distance]
    if len(pairs) < 4:
        return None
    own, other = np.transpose(pairs)
    matrix, _ = cv2.estimateAffinePartial2D(points[0][own], points[1][other])
    if matrix is None:
        return None
    transform = np.vstack([matrix, [0, 0, 1]])
    return transform if is_plausible(transform) else None
