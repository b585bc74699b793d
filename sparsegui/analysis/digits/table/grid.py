"""A table as it was read."""

from dataclasses import dataclass

from sparsegui.arrays import Box


@dataclass(frozen=True)
class Cell:
    """`box` is in the image's pixels. `doubt` says why it should be checked, if it should."""

    text: str = ""
    box: Box | None = None
    doubt: str = ""

    @property
    def flagged(self) -> bool:
        return bool(self.doubt)


@dataclass(frozen=True)
class Grid:
    rows: tuple[tuple[Cell, ...], ...]

    @property
    def texts(self) -> list[list[str]]:
        return [[cell.text for cell in row] for row in self.rows]

    @property
    def numbers(self) -> int:
        return sum(any(map(str.isdigit, cell.text)) for row in self.rows for cell in row)

    @property
    def flagged(self) -> int:
        return sum(cell.flagged for row in self.rows for cell in row)
