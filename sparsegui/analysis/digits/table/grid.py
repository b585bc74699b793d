"""A table as it was read, and as the user has corrected it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cached_property

import numpy as np

from sparsegui.analysis.digits.model import SIDE
from sparsegui.analysis.digits.settings import FORMATS
from sparsegui.arrays import Array, Box
from sparsegui.errors import require
from sparsegui.tables import Written

DASH = "–"
FARTHEST = 1e6  # pixels

Point = tuple[float, float]
Corners = tuple[Point, Point, Point, Point]  # clockwise from the top left, as it is read


def figures_of(text: str) -> str:
    return re.sub("[^0-9]", "", text)


def box_around(points: Array | Corners) -> Box:
    (left, top), (right, bottom) = np.min(points, axis=0), np.max(points, axis=0)
    left, top = max(0, round(left)), max(0, round(top))
    return left, top, round(right) - left, round(bottom) - top


@dataclass(frozen=True, eq=False)
class Digit:
    """`text` is what was `read` until the user types over it, with any number of digits.

    `box` is in the image's pixels, and `doubt` is the sparse classifier's. `spaced` says that a gap
    comes before it. One that was only typed has no glyph.
    """

    read: str
    text: str
    box: Box
    spaced: bool = False
    glyph: Array | None = None
    doubt: float = 0.0
    flagged: bool = False
    checked: bool = False

    def __post_init__(self) -> None:
        glyph = self.glyph
        fits = glyph is None or (glyph.shape, glyph.dtype.name) == ((SIDE, SIDE), "uint8")
        require(fits and self.text == figures_of(self.text), "a digit is impossible")


@dataclass(frozen=True, eq=False)
class Cell:
    """`corners` are in the image's pixels. `doubt` says why it should be checked, if it should.

    Its column and any totals choose among its `guesses`, which are texts with their probabilities.
    A `warning` is a doubt that they cannot clear. Once the user has `checked` its text, only a
    total or a format can cast doubt on it, until that doubt too is `excused`.
    """

    text: str = ""
    corners: Corners | None = field(default=None, repr=False)
    digits: tuple[Digit, ...] = field(default=(), repr=False)
    guesses: tuple[tuple[str, float], ...] = field(default=(), repr=False)
    warning: str = field(default="", repr=False)
    doubt: str = ""
    checked: bool = field(default=False, repr=False)
    excused: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        sane = all(0 <= share <= 1.001 for _, share in self.guesses)
        require(sane and np.abs(self.corners or 0).max() < FARTHEST, "a cell is impossible")

    @property
    def flagged(self) -> bool:
        return self.doubt not in ("", self.excused)

    @property
    def box(self) -> Box | None:
        """Left, top, width and height."""
        return self.corners and box_around(self.corners)

    @property
    def written(self) -> Written:
        return Written(self.text, self.doubt if self.flagged else "")

    def typed(self, text: str) -> "Cell":
        digits = self.digits or (Digit("", "", self.box or (0, 0, 0, 0)),)
        pairs = zip(digits, shared_out(text, digits), strict=True)
        digits = tuple(replace(each, text=own, checked=True) for each, own in pairs)
        excused = self.doubt if text == self.text else ""
        return replace(self, text=text, digits=digits, checked=True, excused=excused)


def shared_out(text: str, digits: tuple[Digit, ...]) -> list[str]:
    """What each of the digits that were found stands for, if together they are this text."""
    figures, shares = figures_of(text), [""] * len(digits)
    if len(figures) == len(digits) or not digits:
        return list(figures)[: len(digits)]
    matcher = SequenceMatcher(None, [each.read for each in digits], list(figures), autojunk=False)
    for _, start, stop, first, last in matcher.get_opcodes():
        if stop - start == last - first:
            for at, figure in zip(range(start, stop), figures[first:last], strict=True):
                shares[at] += figure
        else:
            shares[min(start, len(digits) - 1)] += figures[first:last]
    return shares


@dataclass(frozen=True, eq=False)
class Grid:
    """`formats` has a key of FORMATS for each column. A template gives the `title` and `names`.

    Where totals have been noticed, `summed` has the row, and the column, at which the sums start.
    """

    rows: tuple[tuple[Cell, ...], ...]
    formats: tuple[str, ...]
    title: str = ""
    names: tuple[str, ...] = ()
    summed: tuple[int | None, int | None] = None, None

    def __post_init__(self) -> None:
        widths = {*map(len, self.rows), len(self.formats), len(self.names or self.formats)}
        sound = len(widths) == 1 and self.rows and self.formats
        require(bool(sound) and set(self.formats) <= set(FORMATS), "a table is impossible")

    @property
    def texts(self) -> list[list[str]]:
        return [[cell.text for cell in row] for row in self.rows]

    @property
    def cells(self) -> Iterator[Cell]:
        return (cell for row in self.rows for cell in row)

    @cached_property
    def numbers(self) -> int:
        return sum(bool(figures_of(cell.text)) for cell in self.cells)

    @property
    def flagged(self) -> int:
        return sum(cell.flagged for cell in self.cells)
