"""An entry is one piece of writing or print on a page, such as a number, a word or a dash."""

from dataclasses import dataclass
from enum import IntEnum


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

    @property
    def left(self) -> float:
        return self.x - self.width / 2

    @property
    def right(self) -> float:
        return self.x + self.width / 2
