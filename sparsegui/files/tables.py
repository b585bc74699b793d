"""Tables as CSV and xlsx."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from sparsegui.errors import InputError
from sparsegui.files.access import reading
from sparsegui.files.cells import FORMULA_STARTS, read_cells
from sparsegui.files.provenance import Provenance, write_export
from sparsegui.lazy import deferred
from sparsegui.tables import Table

TITLE_ROWS = 20  # at most, above the header
_workbook_of = deferred("sparsegui.files.workbooks:workbook_of")


def save_table(table: Table, path: Path, provenance: Provenance | None) -> None:
    """CSV is UTF-8 with the mark that Excel needs, and text that would run gets an apostrophe."""
    if path.suffix.lower() == ".xlsx":
        write_export(path, _workbook_of(table), provenance)
        return
    text = io.StringIO()
    csv.writer(text).writerows(map(_as_text, row) for row in (table.header, *table.rows))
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
    return f"'{cell}" if runs and not re.fullmatch(r"-[1-9][0-9]*", str(cell)) else cell
