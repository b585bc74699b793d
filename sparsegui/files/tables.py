"""Tables as CSV."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from sparsegui.files.access import replacing

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_table(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """UTF-8 with the mark that Excel needs. Text that would run as a formula gets an apostrophe."""
    text = io.StringIO()
    csv.writer(text).writerows([_as_text(cell) for cell in row] for row in rows)
    with replacing(path) as stream:
        stream.write(text.getvalue().encode("utf-8-sig", "replace"))


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
