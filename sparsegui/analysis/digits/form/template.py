"""A picture of a form, with the fields and tables that are to be read on it."""

from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.digits.settings import AUTO, FORMATS
from sparsegui.arrays import Array, Box, window_of
from sparsegui.errors import require

LARGEST_SIDE, SMALLEST_SIDE = 1600, 4  # pixels: of the picture, and of a cell
MOST_LINES = 200  # rows or columns of a table


@dataclass(frozen=True)
class FormField:
    """`box` is in the template's pixels. With several rows or columns, it is a table.

    `rules` are the edges of its rows and of its columns, from the box's corner, where it has any.
    """

    name: str
    box: Box
    rows: int = 1
    columns: int = 1
    format: str = AUTO
    rules: tuple[tuple[float, ...], tuple[float, ...]] = (), ()

    def __post_init__(self) -> None:
        counts = 1 <= min(self.rows, self.columns) <= max(self.rows, self.columns) <= MOST_LINES
        placed = min(self.box) >= 0 and min(self.box[2:]) >= SMALLEST_SIDE
        placed &= all(0 <= at <= max(self.box[2:]) for each in self.rules for at in each)
        placed &= all((np.diff(each) > 0).all() for each in self.rules)
        require(counts and placed and self.format in FORMATS, "a field is impossible")

    @property
    def is_table(self) -> bool:
        return self.rows * self.columns > 1

    @property
    def edges(self) -> tuple[Array, Array]:
        """The ys of its rows and the xs of its columns: its rules, if they are as many, or even."""
        left, top, width, height = self.box
        down, across = (
            np.array(rules) if 1 < count == len(rules) - 1 else np.linspace(0, side, count + 1)
            for rules, count, side in zip(
                self.rules, (self.rows, self.columns), (height, width), strict=True
            )
        )
        return top + down, left + across

    @property
    def window(self) -> tuple[slice, slice]:
        return window_of(self.box)


@dataclass(frozen=True, eq=False)
class Template:
    """`picture` is 8-bit grey, upright and square, with dark print."""

    picture: Array
    fields: tuple[FormField, ...] = ()

    def __post_init__(self) -> None:
        shape = self.picture.shape
        require(
            len(shape) == 2 and SMALLEST_SIDE <= min(shape) <= max(shape) <= LARGEST_SIDE,
            "its picture is impossible",
        )
        parts = [(self.picture[at.window].shape, (at.box[3], at.box[2])) for at in self.fields]
        require(all(own == wanted for own, wanted in parts), "a field lies outside the form")
        require(
            len({at.name for at in self.fields}) == len(self.fields), "two fields have one name"
        )
