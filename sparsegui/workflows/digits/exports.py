"""Readings as tables in their own shape, as a row a form, as text, and as a list of digits."""

from collections.abc import Mapping
from pathlib import Path

from sparsegui.analysis.digits.table.grid import Cell
from sparsegui.analysis.digits.table.reading import Reading
from sparsegui.errors import InputError
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.provenance import Provenance, write_export
from sparsegui.files.tables import save_sheets, save_table
from sparsegui.tables import IMAGE, Sheets, Table, Written

Readings = Mapping[ImageRef, Reading]
UNMARKED = Cell(doubt="This page was corrected under a template without this field.")


def fields_of(form: Reading) -> dict[str, Cell]:
    """A table's cells are named after it, with their row and column."""
    fields = {}
    for (table, row, column), cell in form.cells():
        grid = form.tables[table]
        name = grid.names[column] if grid.names else f"{grid.title} r{row + 1} c{column + 1}"
        while name in fields or name == IMAGE.key:
            name += "′"
        fields[name] = cell
    return fields


def sheets_of(readings: Readings) -> Sheets:
    """Forms make one sheet, with a row each. Every other table has its own."""
    forms = {frame.name: fields_of(each) for frame, each in readings.items() if each.form}
    names = [*dict.fromkeys(name for fields in forms.values() for name in fields)]
    rows = [
        [Written(page, label=True), *(fields.get(name, UNMARKED).written for name in names)]
        for page, fields in forms.items()
    ]
    header = [Written(name, label=True) for name in (IMAGE.key, *names)]
    sheets = {"Forms": [header, *rows]} if forms else {}
    for frame, reading in readings.items():
        for number, grid in enumerate([] if reading.form else reading.tables, 1):
            name = f"{frame.name}, table {number}" if len(reading.tables) > 1 else frame.name
            sheets[name] = [[cell.written for cell in row] for row in grid.rows]
    return sheets


def save_tables(path: Path, readings: Readings, provenance: Provenance | None) -> None:
    if not (sheets := sheets_of(readings)):
        raise InputError("No numbers were found, so there is no table to save.")
    save_sheets(sheets, path, provenance)


def reading_text(readings: Readings) -> str:
    """Several pages each come under their name."""
    if len(readings) == 1:
        return "\n".join(line for reading in readings.values() for line in reading.text())
    return "\n\n".join(
        "\n".join([f"{frame.name}:", *each.text()]) for frame, each in readings.items()
    )


def save_text(path: Path, readings: Readings, provenance: Provenance) -> None:
    write_export(path, f"{reading_text(readings)}\n".encode(errors="replace"), provenance)


def save_digits(path: Path, readings: Readings, provenance: Provenance) -> None:
    save_table(_digit_table(readings), path, provenance)


def _digit_table(readings: Readings) -> Table:
    """A row a digit, which also has the whole number that it is part of. An empty page has one."""
    header = ["Image", "Line", "Number", "Place", "Digit", "Read as", "x", "y", "Width", "Height"]
    header += ["Doubt", "Flagged", "Checked"]
    rows: list[list[object]] = []
    for frame, reading in readings.items():
        own: list[list[object]] = [
            [
                *(frame.name, line, cell.text, place, each.text, each.read),
                *(*each.box, round(each.doubt, 3), _yes(each.flagged), _yes(each.checked)),
            ]
            for line, cells in enumerate(reading.lines(), 1)
            for cell in cells
            for place, each in enumerate((at for at in cell.digits if at.text), 1)
        ]
        rows += own or [[frame.name, *[None] * (len(header) - 1)]]
    return Table(header, rows)


def _yes(value: bool) -> str:
    return "yes" if value else "no"
