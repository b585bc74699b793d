"""The user's changes to a reading. Each gives a new one, with its totals checked again."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from sparsegui.analysis.digits.settings import AUTO, FREE
from sparsegui.analysis.digits.table.checking import settled
from sparsegui.analysis.digits.table.grid import Cell, Grid
from sparsegui.analysis.digits.table.reading import Place, Reading

Item = TypeVar("Item")
Order = Sequence[int | None]  # for each new row or column, the old one; None is a blank


def with_cells(reading: Reading, cells: Mapping[Place, Cell]) -> Reading:
    """The reading with these cells replaced, which are all of one table."""
    grid = reading.tables[table := next(iter(cells))[0]]
    rows = tuple(
        tuple(cells.get((table, y, x), cell) for x, cell in enumerate(row))
        for y, row in enumerate(grid.rows)
    )
    return _with_table(reading, table, replace(grid, rows=rows))


def typed(reading: Reading, texts: Mapping[Place, str]) -> Reading:
    return with_cells(reading, {at: reading[at].typed(text) for at, text in texts.items()})


def formatted(reading: Reading, table: int, columns: Iterable[int], format: str) -> Reading:
    grid, chosen = reading.tables[table], set(columns)
    formats = tuple(format if at in chosen else old for at, old in enumerate(grid.formats))
    return _with_table(reading, table, replace(grid, formats=formats))


def reordered(reading: Reading, table: int, rows: Order, columns: Order) -> Reading:
    """Moves, adds and removes rows and columns. A table that has none left is removed."""
    grid = reading.tables[table]
    if not (rows and columns):
        return _with_table(reading, table)
    old = _picked(grid.rows, rows, (Cell(),) * len(grid.formats))
    cells = tuple(_picked(row, columns, Cell()) for row in old)
    return _with_table(reading, table, Grid(cells, _picked(grid.formats, columns, AUTO)))


def shifted(reading: Reading, places: Collection[Place], down: int, right: int) -> Reading:
    """A block of cells moves by one, and those that were in its way take the room that it left."""
    moved = {(at[0], at[1] + down, at[2] + right): reading[at] for at in places}
    left, displaced = sorted({*places} - {*moved}), sorted({*moved} - {*places})
    return with_cells(
        reading, moved | {at: reading[by] for at, by in zip(left, displaced, strict=True)}
    )


def with_field(reading: Reading, place: Place | None, cell: Cell) -> tuple[Reading, Place]:
    """The reading with a cell added, and its place.

    It fills the cell at `place` if that is blank or a form's, or else a new row below.
    """
    if place is None:
        table = len(reading.tables)
        return _with_table(reading, table, Grid(((cell,),), (FREE,))), (table, 0, 0)
    table, row, column = place
    if reading[place].text and not reading.form:
        grid, place = reading.tables[table], (table, row + 1, column)
        rows = [*range(row + 1), None, *range(row + 1, len(grid.rows))]
        reading = reordered(reading, table, rows, range(len(grid.formats)))
    return with_cells(reading, {place: cell}), place


def _picked(items: Sequence[Item], order: Order, blank: Item) -> tuple[Item, ...]:
    return tuple(blank if at is None else items[at] for at in order)


def _with_table(reading: Reading, number: int, *new: Grid) -> Reading:
    tables = *reading.tables[:number], *map(settled, new), *reading.tables[number + 1 :]
    return replace(reading, tables=tables, touched=True)
