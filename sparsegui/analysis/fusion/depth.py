"""A focus stack's depth map."""

import numpy as np

from sparsegui.analysis.fusion.pipeline import FusionResult
from sparsegui.arrays import Array
from sparsegui.errors import InputError

LAST_FRAME = 65535


def depth_map(result: FusionResult) -> Array:
    """The frame that each pixel came from, in 16 bits: black for the first, white for the last."""
    if not result.scene.mode.picks_sharpest:
        raise InputError("Only frames of different focus have a depth map.")
    height, width = result.image.shape[:2]
    depths = np.rint(np.linspace(0, LAST_FRAME, len(result.scene))).astype(np.uint16)
    cells = depths[result.source_map]
    return cells.repeat(result.cell, 0).repeat(result.cell, 1)[:height, :width]
