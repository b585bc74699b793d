"""Estimating the level of white noise from one image (after Chen, Zhu and Heng 2015)."""

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.sparse.patches import patch_grid, patch_starts, take_patches

SIDE = 7
MOST_PATCHES = 30_000
FEWEST_PATCHES = 1000
ROUNDING = 1e-6  # squared levels that float32 can leave in a constant patch
PLAINEST = 0.4


def estimate_sigma(plane: Array, clipped: Array) -> float:
    """A picture's patches fill few directions, and noise fills all: the weakest hold noise alone.

    Patches that are constant, or have `clipped` pixels, have lost their noise and are left out.
    """
    side = SIDE if plane.size >= 4 * FEWEST_PATCHES else 3
    stride = max(1, int(np.sqrt(plane.size / MOST_PATCHES) + 0.7))
    corners = patch_grid(*(patch_starts(length, side, stride) for length in plane.shape))
    patches, _ = take_patches(plane, *corners, side)
    lost = cv2.boxFilter(clipped.view(np.uint8), -1, (side, side), anchor=(0, 0), normalize=False)
    varying = np.einsum("ij,ij->i", patches, patches) > ROUNDING
    usable = varying & (lost[corners] <= 0.05 * side**2)
    patches = patches[usable if usable.sum() >= FEWEST_PATCHES else varying].astype(np.float64)
    if len(patches) < 2 * side**2:
        return 0.0
    strong = side**2 // 5
    directions = np.linalg.eigh(patches.T @ patches)[1][:, 1:]  # less the constant
    values = patches @ directions
    if len(patches) >= 4 * FEWEST_PATCHES:
        # The plainest patches, judged in directions that are then left out, so without bias.
        content = np.sum(values[:, -strong:] ** 2, axis=1)
        values = values[content <= np.quantile(content, PLAINEST), :-strong]
    variances = np.linalg.eigvalsh(values.T @ values / len(values))
    # Noise variances scatter evenly about their mean; the picture's own lie far above it.
    while len(variances) > 2 and variances.mean() > np.median(variances):
        variances = variances[:-1]
    return float(np.sqrt(max(variances.mean(), 0)))
