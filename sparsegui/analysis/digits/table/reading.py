"""What was read on a page."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from sparsegui.analysis.digits.table.grid import DASH, FARTHEST, Cell, Grid
from sparsegui.arrays import Array
from sparsegui.errors import require
from sparsegui.imaging.identity import PictureId
from sparsegui.names import counted

Place = tuple[int, int, int]  # a table, a row and a column
UNTURNED = 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0


@dataclass(frozen=True, eq=False)
class Reading:
    """`tables` run down the page, unless it is a `form`: then they are its template's.

    `upright` is the homography that sets the image square. `source` names and hashes the file as
    it was when it was read. It is `touched` once the user has changed or accepted anything.
    """

    tables: tuple[Grid, ...] = ()
    upright: tuple[float, ...] = UNTURNED
    form: bool = False
    source: Mapping[str, Any] = field(default_factory=dict)
    picture: PictureId = PictureId()
    touched: bool = False

    def __post_init__(self) -> None:
        sane = (
            np.abs(self.to_upright).max() < FARTHEST and abs(np.linalg.det(self.to_upright)) > 1e-6
        )
        require(bool(sane), "a page's turn is impossible")

    def __getitem__(self, place: Place) -> Cell:
        return self.tables[place[0]].rows[place[1]][place[2]]

    @property
    def to_upright(self) -> Array:
        return np.reshape(self.upright, (3, 3))

    def cells(self) -> Iterator[tuple[Place, Cell]]:
        for table, grid in enumerate(self.tables):
            for number, row in enumerate(grid.rows):
                yield from (((table, number, column), cell) for column, cell in enumerate(row))

    def largest_first(self) -> list[Grid]:
        return sorted(self.tables, key=lambda each: -each.numbers)

    def lines(self) -> list[list[Cell]]:
        """The rows that have any text, without their blanks and dashes."""
        rows = (row for grid in self.tables for row in grid.rows)
        return [*filter(None, ([at for at in row if at.text not in ("", DASH)] for row in rows))]

    def text(self) -> list[str]:
        return [" ".join(cell.text for cell in line) for line in self.lines()]

    @cached_property
    def open(self) -> list[Place]:
        return [place for place, cell in self.cells() if cell.flagged]

    @property
    def start(self) -> Place | None:
        """Where checking begins: in the largest table, at its first flagged cell if it has one."""
        if not self.tables:
            return None
        table = 0 if self.form else self.tables.index(self.largest_first()[0])
        return next((at for at in self.open if at[0] == table), (table, 0, 0))

    def summary(self) -> str:
        count = sum(each.numbers for each in self.tables)
        found = counted(count, "number") if count else "No numbers"
        if count and (unread := sum(not self[place].text for place in self.open)):
            found += f" and {counted(unread, 'unreadable cell')}"
        return f"{found}, {len(self.open)} to check." if self.open else f"{found}."

    def lessons(self) -> list[tuple[Array, int]]:
        """The glyphs that the user has confirmed or corrected as one digit."""
        digits = (each for _, cell in self.cells() for each in cell.digits if each.checked)
        return [
            (each.glyph, int(each.text))
            for each in digits
            if each.glyph is not None and each.glyph.any() and len(each.text) == 1
        ]
