"""Spots and boxes on a thermal image. Imports nothing heavy: the window keeps these."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import count

from sparsegui.arrays import Box
from sparsegui.errors import require
from sparsegui.imaging.identity import PictureId


@dataclass(frozen=True)
class Mark:
    """In the thermal image's own pixels, so it reads the same however that is aligned.

    A spot is a `box` of one pixel.
    """

    name: str
    box: Box

    def __post_init__(self) -> None:
        require(min(self.box[:2]) >= 0 < min(self.box[2:]), "a spot or a box is impossible")

    @property
    def is_spot(self) -> bool:
        return self.box[2:] == (1, 1)

    def lies_in(self, shape: tuple[int, ...]) -> bool:
        left, top, width, height = self.box
        return left + width <= shape[1] and top + height <= shape[0]


Marks = tuple[tuple[PictureId, Mark], ...]


def new_mark(box: Box, others: Collection[Mark]) -> Mark:
    """With the first name of its kind that is free."""
    kind, taken = "Spot" if box[2:] == (1, 1) else "Box", {each.name for each in others}
    return Mark(next(name for at in count(1) if (name := f"{kind} {at}") not in taken), box)
