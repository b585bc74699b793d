"""What a picture has lost in black or white is no evidence of change."""

import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.levels import WHITE

CLIPPED = 6  # levels from black or white


def within_clipping(matched: Array, given: Array, wanted: Array) -> Array:
    """What is burnt out in either picture may be any brighter, and what is black any darker."""
    excess = matched - wanted
    hidden = np.where(
        excess > 0,
        np.maximum(at_end(wanted, WHITE), at_end(given, 0)),
        np.maximum(at_end(given, WHITE), at_end(wanted, 0)),
    )
    return matched - hidden * excess


def at_end(levels: Array, end: float) -> Array:
    """1 where it is clipped at this end, fading to 0."""
    return np.clip(2 - np.abs(levels - end) / CLIPPED, 0, 1)


def unclipped_share(levels: Array) -> Array:
    return 1 - np.maximum(at_end(levels, 0), at_end(levels, WHITE))
