"""Whether a picture is one quantity in a palette: its colours are vivid and lie along one curve.

A photograph's fill a sheet or a volume, since each surface comes in many shades.
"""

import cv2
import numpy as np

from sparsegui.arrays import Array

CALM_SHARE = 0.6  # of the pixels; at an edge, distant colours of a palette mix
STEP, REACH = 8, 40  # levels: a cell of like colours, and the neighbourhood whose shape counts
MOST_CELLS = 1000
# Set on every other infrared benchmark image in eight palettes, and on the fusion sets' photos.
LEAST_SATURATION = 0.58
THICKEST = 0.5  # width over length at full saturation; a photo with a colour cast is thin too
VIVID = 50  # levels between the strongest primary and the weakest
FEWEST_HUES = 5  # of 36


def is_false_colour(levels: Array) -> bool:
    """Of a small RGB picture from 0 to 255."""
    colours, weights = _calm_colours(levels.clip(0, 255).astype(np.float32))
    vivid = np.ptp(colours, axis=1) > VIVID
    hues, saturations, _ = cv2.cvtColor(colours[None].astype(np.float32), cv2.COLOR_RGB2HSV)[0].T
    by_hue = np.bincount((hues[vivid] // 10).astype(int), weights[vivid])
    if weights[vivid].sum() < 0.6 or np.count_nonzero(by_hue > 0.01) < FEWEST_HUES:
        return False
    saturation, thickness = (
        float(np.quantile(each, 0.5, weights=weights, method="inverted_cdf"))
        for each in (saturations, _thickness(colours, weights))
    )
    return saturation >= LEAST_SATURATION and thickness < THICKEST * saturation


def _calm_colours(levels: Array) -> tuple[Array, Array]:
    """The mean of each cell, with weights that sum to 1 and let no blank sky outvote the rest."""
    change = cv2.morphologyEx(levels, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(axis=2)
    calm = levels[change <= np.quantile(change, CALM_SHARE)]
    cells = (calm // STEP).astype(int) @ (256 // STEP) ** np.arange(3)
    _, members, counts = np.unique(cells, return_inverse=True, return_counts=True)
    means = np.column_stack([np.bincount(members, primary) / counts for primary in calm.T])
    fullest = np.argsort(-counts, kind="stable")[:MOST_CELLS]
    weights = np.sqrt(counts[fullest])
    return means[fullest], weights / weights.sum()


def _thickness(colours: Array, weights: Array) -> Array:
    """Around each colour: 0 along a line, and 1 in a sheet or for a colour that is alone."""
    near = (np.linalg.norm(colours[:, None] - colours, axis=2) < REACH) * weights
    near /= near.sum(axis=1, keepdims=True)
    means = near @ colours
    squares = np.tensordot(near, colours[:, :, None] * colours[:, None], 1)
    spreads = np.linalg.eigvalsh(squares - means[:, :, None] * means[:, None]).clip(min=1)
    return np.sqrt(spreads[:, 1] / spreads[:, 2])
