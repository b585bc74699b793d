"""Whether two pictures show one scene."""

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import footprint, scale_of, warp, zoom
from sparsegui.imaging.filters import blur

THUMBNAIL_SIDE = 128
BLURS = (1.5, 3, 6)  # thumbnail pixels
WINDOW = 5
BLACK = 12  # levels
CLEARLY_ALIKE = 0.95
NOISY = 0.6  # coarse contrast over the finest, which is 0.16 for pure noise


def thumbnails(fixed: Array, moving: Array, transform: Array) -> tuple[Array, Array, Array]:
    """Small copies of both in the frame of `fixed`, and where they overlap."""
    factor = max(1, max(fixed.shape) / THUMBNAIL_SIDE)
    moving_factor = max(1, factor * scale_of(transform))
    small, other = reduce(fixed, factor), reduce(moving, moving_factor)
    between = np.linalg.inv(zoom(moving_factor)) @ transform @ zoom(factor)
    return small, warp(other, between, small.shape), footprint(other.shape, between, small.shape)


def reduce(image: Array, factor: float) -> Array:
    """Smaller by `factor`, which must leave at least a pixel a side."""
    if factor > 1 and min(image.shape) < factor:
        image = np.pad(image, [(0, max(0, int(factor) + 1 - side)) for side in image.shape], "edge")
    return cv2.resize(image, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)


def band(thumbnail: Array) -> Array:
    return blur(thumbnail, 0.8) - blur(thumbnail, 6)


def focus_likeness(first: Array, second: Array, overlap: Array, opaque: Array) -> float:
    """Up to 1, for thumbnails that differ only in exposure and in which is blurred where.

    Each window takes its best correlation over blurs of either side.
    """
    if overlap.mean() < 0.2:
        return 0
    overlap = overlap & opaque
    first, second = band(first) * overlap, band(second) * overlap
    if (plain := correlation(first, second)) >= CLEARLY_ALIKE:
        return plain
    pairs = [(first, second)]
    pairs += [(blur(first, sigma), second) for sigma in BLURS]
    pairs += [(first, blur(second, sigma)) for sigma in BLURS]
    local = [
        blur(one * other, WINDOW) / np.sqrt(blur(one**2, WINDOW) * blur(other**2, WINDOW) + 1e-6)
        for one, other in pairs
    ]
    weights = np.sqrt(blur(first**2 + second**2, WINDOW)) * overlap + 1e-9
    return float(np.average(np.max(local, axis=0), weights=weights))


def edge_directions(image: Array) -> Array:
    """Each pixel's edge as a vector at twice its angle, so that dark-light equals light-dark."""
    smooth = blur(image, 1)
    across, down = cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)
    energy = across**2 + down**2
    damping = energy + 0.3 * energy.mean() + 1e-6
    return np.dstack([(across**2 - down**2) / damping, 2 * across * down / damping])


def edge_likeness(first: Array, second: Array, overlap: Array) -> float:
    """How well edges coincide, whatever their contrast. Unrelated photographs stay under 0.1."""
    one, other = (edge_directions(image)[overlap] for image in (first, second))
    return correlation(one - one.mean(axis=0), other - other.mean(axis=0)) if one.size else 0


def correlation(first: Array, second: Array) -> float:
    """The cosine between two arrays whose means are about zero."""
    return float(np.sum(first * second) / (np.sqrt(np.sum(first**2) * np.sum(second**2)) + 1e-9))


def mostly_black(grey: Array) -> bool:
    return bool(np.median(grey[::4, ::4]) < 2 * BLACK)


def is_sparse(grey: Array) -> bool:
    """Black but for spots, or so dim that it is mostly noise."""
    return mostly_black(grey) or bool(blur(grey, 2).std() < NOISY * (grey - blur(grey, 1)).std())


def black_rimmed(thumbnail: Array) -> bool:
    rim = [thumbnail[1:2], thumbnail[-2:-1], thumbnail.T[1:2], thumbnail.T[-2:-1]]
    return bool(np.mean(np.concatenate(rim, None) < BLACK) > 0.6)


def is_one_body(thumbnail: Array) -> bool:
    """Whether what is lit is one large thing, as in a scan, and not scattered cells or beads."""
    lit = (thumbnail > BLACK).view(np.uint8)
    areas = cv2.connectedComponentsWithStats(lit)[2][1:, cv2.CC_STAT_AREA]
    return bool(len(areas) and areas.max() > max(0.1 * lit.size, 0.8 * areas.sum()))
