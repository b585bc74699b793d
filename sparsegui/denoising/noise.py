"""Estimating the level of white noise from one image (after Chen, Zhu and Heng 2015)."""

import numpy as np

from sparsegui.arrays import Array
from sparsegui.sparse.patches import patch_grid, patch_starts, take_patches

SIDE = 7
MOST_PATCHES = 60_000
FEWEST_PATCHES = 1000
PLAINEST = 0.4


def estimate_sigma(plane: Array, clipped: Array) -> float:
    """A picture's patches fill few directions, and noise fills all: the weakest hold noise alone.

    Patches that are constant, or have `clipped` pixels, have lost their noise and are left out.
    """
    side = SIDE if plane.size >= 4 * FEWEST_PATCHES else 3
    stride = max(1, round(np.sqrt(plane.size / MOST_PATCHES)))
    corners = patch_grid(*(patch_starts(length, side, stride) for length in plane.shape))
    patches, _ = take_patches(plane, *corners, side)
    lost = np.lib.stride_tricks.sliding_window_view(clipped, (side, side))[corners].mean(
        axis=(1, 2)
    )
    varying = np.ptp(patches, axis=1) > 0
    usable = varying & (lost <= 0.05)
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
