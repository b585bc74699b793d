"""A rough transform from SIFT key points, for movements of any size."""

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import scale_of
from sparsegui.imaging.alignment.likeness import reduce

SIDE = 800
LARGEST_SCALE = 20


def is_plausible(transform: Array) -> bool:
    return bool(np.isfinite(transform).all()) and (
        1 / LARGEST_SCALE < scale_of(transform) < LARGEST_SCALE
    )


def match_key_points(fixed: Array, moving: Array) -> Array | None:
    points, descriptors = [], []
    for grey in (fixed, moving):
        factor = max(1, max(grey.shape) / SIDE)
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
