"""The user's corrections to how a micrograph is read."""

from dataclasses import dataclass

from sparsegui.arrays import Box

SMALLEST_SIDE = 32  # pixels


@dataclass(frozen=True)
class Adjustment:
    """What the user set. Without a crop the data bar is found; without a size the tags give it."""

    crop: Box | None = None
    pixel_size: float | None = None
