"""Tables as CSV and xlsx."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from sparsegui.errors import InputError
from sparsegui.files.access import reading
from sparsegui.files.cells import FORMULA_STARTS, read_cells
from sparsegui.files.provenance import Provenance, write_export
from sparsegui.lazy import deferred
from sparsegui.tables import Sheets, Table

TITLE_ROWS = 20  # at most, above the header
SIGNED = r"[-+][0-9]*[.,]?[0-9]+"  # a spreadsheet takes it for a number, and runs nothing
_workbook_of_sheets = deferred("sparsegui.files.workbooks:workbook_of_sheets")
_workbook_of = deferred("sparsegui.files.workbooks:workbook_of")


def save_table(table: Table, path: Path, provenance: Provenance | None) -> None:
    """CSV is UTF-8 with the mark that Excel needs, and text that would run gets an apostrophe."""
    if path.suffix.lower() == ".xlsx":
        write_export(path, _workbook_of(table), provenance)
        return
    _save_csv((map(_as_text, row) for row in (table.header, *table.rows)), path, provenance)


def save_sheets(sheets: Sheets, path: Path, provenance: Provenance | None) -> None:
    """Save tables in their own shape, as xlsx or CSV.

    In CSV, a doubtful cell ends in a question mark, and each of several tables has its name.
    """
    if path.suffix.lower() == ".xlsx":
        write_export(path, _workbook_of_sheets(sheets), provenance)
        return
    rows: list[Iterable[object]] = []
    for name, sheet in sheets.items():
        if len(sheets) > 1:
            rows += [[], [_as_text(name)]] if rows else [[_as_text(name)]]
        for row in sheet:
            texts = map(str, row)
            rows.append([at if re.fullmatch(SIGNED, at) else _as_text(at) for at in texts])
    _save_csv(rows, path, provenance)


def _save_csv(rows: Iterable[Iterable[object]], path: Path, provenance: Provenance | None) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    write_export(path, text.getvalue().encode("utf-8-sig", "replace"), provenance)


def read_columns(path: Path, wanted: Mapping[str, Sequence[str]]) -> list[list[str]]:
    """The cells under the `wanted` headings, each known by one of several words, row by row."""
    with reading(path, "table") as stream:
        rows = [cells for _, cells in read_cells(stream).rows]
        for number, header in enumerate(rows[:TITLE_ROWS]):
            words = [re.sub(r"[\W_]", "", cell.lower()) for cell in header]
            places = [
                next((words.index(word) for word in each if word in words), -1)
                for each in wanted.values()
            ]
            if min(places) >= 0:
                body = (row + [""] * len(header) for row in rows[number + 1 :])
                return [[row[place] for place in places] for row in body]
        headings = " and ".join(f"“{heading}”" for heading in wanted)
        raise InputError(f"a table with the columns {headings} is expected.")


def _as_text(cell: object) -> object:
    runs = isinstance(cell, str) and cell.startswith(FORMULA_STARTS)
    return (
        f"'{cell}"
        if runs and not re.fullmatch(r"-[1-9][0-9]*|[-+][0-9]*[.,][0-9]+", str(cell))
        else cell
    )
