"""An entry is one piece of writing or print on a page, such as a number, a word or a dash."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from sparsegui.arrays import Array


class EntryKind(IntEnum):
    """In the order of the finder's outputs. A `SCRIBBLE` is a written word, or is struck out."""

    PAPER = 0
    NUMBER = 1
    PRINTED_NUMBER = 2
    PRINTED_WORD = 3
    SCRIBBLE = 4
    DASH = 5


NUMBERS = EntryKind.NUMBER, EntryKind.PRINTED_NUMBER


@dataclass(frozen=True)
class Entry:
    """`x` and `y` are its middle, and `height` is a digit's. It drops by `slope` a pixel."""

    x: float
    y: float
    width: float
    height: float
    slope: float = 0
    kind: EntryKind = EntryKind.NUMBER
    sureness: float = 1
    digits: int = 0  # once it has been read
    points: int = 0  # likewise, with commas
    legibility: float = 0  # likewise: the probability of one of its symbols

    @property
    def left(self) -> float:
        return self.x - self.width / 2

    @property
    def right(self) -> float:
        return self.x + self.width / 2

    @property
    def to_page(self) -> Array:
        """The homography from its own frame: from its middle, along it and down, in its heights."""
        cosine, sine = self.height * np.array([1, self.slope]) / np.hypot(1, self.slope)
        return np.array([[cosine, -sine, self.x], [sine, cosine, self.y], [0, 0, 1]])

    @property
    def outline(self) -> Array:
        """x, y, x, y in its own frame, with room for tails."""
        reach = np.array([self.width / self.height / 2 + 0.25, 0.8])
        return np.concatenate([-reach, reach])

    def meets(self, other: "Entry") -> bool:
        reach = (self.height + other.height) / 3
        across = abs(self.x - other.x) - (self.width + other.width) / 2
        return across < reach and abs(self.y - other.y) < reach


def corners_of(box: Array) -> Array:
    """The corners of a box of x, y, x, y, clockwise from the top left."""
    return np.asarray(box)[[[0, 1], [2, 1], [2, 3], [0, 3]]]
