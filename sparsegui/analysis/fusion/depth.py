"""A focus stack's depth map."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.filters import enlarge

if TYPE_CHECKING:
    from sparsegui.analysis.fusion.pipeline import FusionResult

LAST_FRAME = 65535


def depth_of(result: FusionResult) -> Array:
    """H×W, in frames from the first: where each pixel is sharpest."""
    if not result.scene.mode.picks_sharpest:
        raise InputError("Only frames of different focus have a depth map.")
    shape, cell = result.image.shape, result.cell
    if (depth := result.depth) is None:
        return enlarge(result.source_map.astype(np.float32), cell, shape)
    depths = enlarge(depth.cells, depth.cell // cell, result.source_map.shape)
    if result.painted is not None:
        depths = np.where(
            result.painted, depth.positions.astype(np.float32)[result.source_map], depths
        )
    return enlarge(depths, cell, shape).clip(0, len(result.scene) - 1)


def depth_map(result: FusionResult) -> Array:
    """In 16 bits: black for the first frame, and white for the last."""
    return np.rint(depth_of(result) * (LAST_FRAME / (len(result.scene) - 1))).astype(np.uint16)
