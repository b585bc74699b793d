"""A page's grey levels."""

import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.levels import WHITE
from sparsegui.imaging.pixels import grey_levels, on_paper


def page_levels(pixels: Array, name: str) -> Array:
    """Ink on a transparent ground is laid on the paper that shows it."""
    if pixels.ndim == 3 and pixels.shape[2] in (2, 4) and not pixels[..., -1].any():
        return np.zeros(pixels.shape[:2], np.float32)
    return np.asarray(on_paper(*grey_levels(pixels, name)), np.float32).clip(0, WHITE)
