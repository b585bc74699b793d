"""The user's corrections to how a micrograph is read: a crop, regions, and a written scale."""

import math
import re
from dataclasses import dataclass

from sparsegui.arrays import Box
from sparsegui.errors import InputError, require
from sparsegui.imaging.identity import PictureId
from sparsegui.imaging.lengths import MICRONS

SMALLEST_SIDE = 32  # pixels
LEVEL = math.tan(math.radians(6))  # a line this near the horizontal was meant to be level
PLAUSIBLE = (1e-6, 1e7)  # µm
FARTHEST = 1e7  # pixels


@dataclass(frozen=True)
class Polygon:
    """A polygon, as x and y from the whole image's top left corner, that counts or does not."""

    points: tuple[tuple[float, float], ...]
    included: bool

    def __post_init__(self) -> None:
        sound = all(abs(each) < FARTHEST for point in self.points for each in point)
        require(sound and len(self.points) >= 3, "a region is no polygon")


@dataclass(frozen=True)
class Adjustment:
    """What the user set. Without a crop the data bar is found; without a size the tags give it.

    It is for the `picture`, if it was set on one, and otherwise for whatever the file holds.
    If any of the `regions` is included, only those count; the excluded ones are then taken away.
    """

    crop: Box | None = None
    pixel_size: float | None = None
    picture: PictureId | None = None
    regions: tuple[Polygon, ...] = ()
    keep_annotations: bool = False

    def __post_init__(self) -> None:
        require(min(self.crop or [0]) >= 0, "a crop lies outside its image")


def microns_in(text: str) -> float:
    """The µm in a written length, with a decimal point or comma, and a unit unless that is µm."""
    found = re.fullmatch(r"(\d*[.,]?\d+(?:e[-+]?\d+)?)\s*(\D*)", text.strip().lower())
    if found and re.fullmatch(r"[1-9]\d{0,2},\d{3}", found[1]):
        raise InputError(f"“{text}” can be read in two ways; write it without the comma.")
    if found and (unit := found[2] or "µm") in MICRONS:
        microns = float(found[1].replace(",", ".")) * MICRONS[unit]
        if PLAUSIBLE[0] <= microns <= PLAUSIBLE[1]:
            return microns
    raise InputError(f"“{text}” is no length; write one such as 20 µm, 500 nm or 0.2 mm.")


def drawn_length(start: tuple[float, float], end: tuple[float, float]) -> float:
    across, down = abs(end[0] - start[0]), abs(end[1] - start[1])
    return across if down < LEVEL * across else math.hypot(across, down)
