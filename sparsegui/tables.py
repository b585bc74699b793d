"""Rows of results, to show, print or export."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Column:
    """Code and `--json` know it by `key`, which never changes. People read `title`, if given."""

    key: str
    title: str = ""


class Numeral(str):
    """A number that is rounded already, and is set like one."""


class Exact(float):
    """A number of the user's own, which is shown in full."""


class LazyRows(Sequence[Sequence[object]]):
    """A long table's rows, each made when it is asked for."""

    def __init__(self, count: int, row: Callable[[int], Sequence[object]]) -> None:
        self._numbers, self._row = range(count), row

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, index: Any) -> Any:
        chosen = self._numbers[index]
        return [*map(self._row, chosen)] if isinstance(chosen, range) else self._row(chosen)


@dataclass(frozen=True)
class Written:
    """A cell as someone wrote it, such as 007 or +1,60. `doubt` says why it should be checked.

    A `label` is text, whatever it looks like.
    """

    text: str
    doubt: str = ""
    label: bool = False

    def __str__(self) -> str:
        return f"{self.text}?" if self.doubt else self.text


Sheets = Mapping[str, Sequence[Sequence[Written]]]
"""Tables in their own shape, by name."""

IMAGE = Column("Image")


@dataclass(frozen=True)
class Table:
    """A cell is text, a number, or None. A column that nothing looks up may be a mere title."""

    columns: Sequence[Column | str]
    rows: Sequence[Sequence[object]]

    @property
    def header(self) -> list[str]:
        return [each.title or each.key for each in self._columns]

    def cells(self, row: int) -> dict[Column, object]:
        return dict(zip(self._columns, self.rows[row], strict=True))

    def records(self) -> list[dict[str, object]]:
        keys = [each.key for each in self._columns]
        return [dict(zip(keys, row, strict=True)) for row in self.rows]

    def without(self, unwanted: Collection[Column]) -> "Table":
        kept = [at for at, each in enumerate(self._columns) if each not in unwanted]
        columns = [self.columns[at] for at in kept]
        return Table(columns, [[row[at] for at in kept] for row in self.rows])

    def __str__(self) -> str:
        lines = [list(map(shown, row)) for row in (self.header, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)

    @property
    def _columns(self) -> list[Column]:
        return [Column(each) if isinstance(each, str) else each for each in self.columns]


def shown(cell: object) -> str:
    """A cell for people to read: four digits are plenty."""
    if isinstance(cell, Exact):
        return f"{cell:.12g}"
    if isinstance(cell, float):
        return f"{cell:.0f}" if abs(cell) >= 1000 else f"{cell:.4g}"
    return "–" if cell is None else str(cell)


def is_text(cell: object) -> bool:
    return isinstance(cell, str) and not isinstance(cell, Numeral)
