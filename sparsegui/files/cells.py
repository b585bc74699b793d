"""A delimited text file or a workbook as rows of cells, however people save them."""

import csv
import io
import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import BinaryIO

from sparsegui.errors import InputError
from sparsegui.lazy import deferred
from sparsegui.names import plain_name
from sparsegui.progress import Progress, silent

DELIMITERS = "\t;,| "
TRIED_CHARACTERS = 30_000
LINES_A_REPORT = 500
LARGEST_BYTES, MOST_CELLS = 500_000_000, 30_000_000
# What Excel saves text in, by Windows's language.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1250"]
OTHER_SCRIPTS = ["cp932", "gb18030", "cp949", "cp950", *(f"cp125{page}" for page in "13456")]
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_detect = deferred("chardet:detect")
_sniffer = deferred("clevercsv:Sniffer")
_read_sheet = deferred("sparsegui.files.workbooks:read_sheet")

Row = tuple[int, list[str]]
"""A line's number, and its cells."""


@dataclass(frozen=True)
class SheetCells:
    """The rows that are not blank. A workbook's `sheet` is one of its `sheets`."""

    rows: list[Row]
    delimiter: str = ","
    sheet: str = ""
    sheets: Sequence[str] = ()


def read_cells(stream: BinaryIO, sheet: str = "", progress: Progress = silent) -> SheetCells:
    if stream.seek(0, os.SEEK_END) > LARGEST_BYTES:
        raise InputError("it is over the limit of 500 MB for a table.")
    stream.seek(0)
    if (content := stream.read()).startswith(b"PK\3\4"):
        lines, sheet, sheets = _read_sheet(stream, sheet)
        return SheetCells(
            _tidied(lines, lambda: progress(0, "Reading the table")), ",", sheet, sheets
        )
    if "\0" in (text := _text_of(content)):
        raise InputError(
            "it holds bytes that are no text, and is no xlsx workbook; save it as one."
        )
    return _split(text, progress)


def _text_of(content: bytes) -> str:
    """A table's few words would be drowned by its numbers, and its accents taken for Chinese."""
    words = b" ".join(dict.fromkeys(re.findall(rb"(?<![@-~])[@-~]*+[\x80-\xff][@-\xff]*", content)))
    scripts = OTHER_SCRIPTS if re.search(rb"[\x80-\xff]{4}", words) else []
    found = _detect(words or b" ", include_encodings=ENCODINGS + scripts, prefer_superset=True)
    return content.decode(found["encoding"] or "utf-8", "replace")


def _split(text: str, progress: Progress) -> SheetCells:
    """At the delimiter that Excel's first line names, or else that CleverCSV finds."""
    if named := re.match(r'"?sep=(.)"?\r?\n', text):
        text, delimiter = "\n" + text[named.end() :], named[1]
    else:
        wide = sum(map(len, text[: 30 * TRIED_CHARACTERS].splitlines(True)[:3]))
        found = _sniffer().sniff(text[: max(TRIED_CHARACTERS, wide)], list(DELIMITERS))
        delimiter = (found and found.delimiter) or ","
    return SheetCells(_rows(text, delimiter, progress), delimiter)


def _rows(text: str, delimiter: str, progress: Progress) -> list[Row]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    numbered = ((reader.line_num, line) for line in reader)
    return _tidied(numbered, lambda: progress(lines.tell() / len(text), "Reading the table"))


def _tidied(lines: Iterable[Row], pause: Callable[[], object]) -> list[Row]:
    rows, count = [], 0
    for number, line in lines:
        if number % LINES_A_REPORT == 1:
            pause()
        if (count := count + len(line) + 1) > MOST_CELLS:
            raise InputError("it is over the limit of 30 million cells.")
        cells = [*map(_plain, line)]
        # A comment has one cell; with more, it is NumPy's header.
        if any(cells) and (any(cells[1:]) or not cells[0].startswith("# ")):
            rows.append((number, [cells[0].removeprefix("# "), *cells[1:]]))
    return rows


def _plain(cell: str) -> str:
    """Without the apostrophe that kept it from being a formula, and with ordinary spaces."""
    cell = cell.strip() if cell.isascii() else plain_name(cell)
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(FORMULA_STARTS) else cell
