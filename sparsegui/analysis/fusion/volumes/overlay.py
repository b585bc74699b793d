"""One scan in a palette over another in grey.

A voxel's colour depends on its two values alone, so it means the same in every slice and plane.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.analysis.fusion.volumes.settings import GREY
from sparsegui.arrays import Array
from sparsegui.imaging.levels import WHITE, Range

UPTAKE_PALETTE = "inferno"


@dataclass(frozen=True)
class Overlay:
    base_scale: Range
    scale: Range
    palette: str
    opacity: float

    def render(self, base: Array, overlay: Array) -> Array:
        """8-bit grey or RGB, of two planes of values. What is missing counts as the lowest."""
        under, over = _levels(base, self.base_scale), _levels(overlay, self.scale)
        if self.palette != GREY:
            over = cv2.applyColorMap(over, getattr(cv2, f"COLORMAP_{self.palette.upper()}"))
            over[np.isnan(overlay)] = 0  # not every palette starts at black
            under = cv2.cvtColor(under, cv2.COLOR_GRAY2RGB)
            over = cv2.cvtColor(over, cv2.COLOR_BGR2RGB)
        return cv2.addWeighted(under, 1 - self.opacity, over, self.opacity, 0)


def _levels(values: Array, scale: Range) -> Array:
    with np.errstate(over="ignore", invalid="ignore"):
        return np.fmin(np.fmax(scale.to_levels(values) + 0.5, 0), WHITE).astype(np.uint8)
