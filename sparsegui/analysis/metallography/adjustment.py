"""The user's corrections to how a micrograph is read."""

from dataclasses import dataclass

from sparsegui.arrays import Box
from sparsegui.errors import require
from sparsegui.imaging.identity import PictureId

SMALLEST_SIDE = 32  # pixels


@dataclass(frozen=True)
class Adjustment:
    """What the user set. Without a crop the data bar is found; without a size the tags give it.

    It is for the `picture`, if it was set on one, and otherwise for whatever the file holds.
    """

    crop: Box | None = None
    pixel_size: float | None = None
    picture: PictureId | None = None

    def __post_init__(self) -> None:
        require(min(self.crop or [0]) >= 0, "a crop lies outside its image")
