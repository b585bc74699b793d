"""A delimited text file as rows of cells, and cells as numbers, however people save them."""

import csv
import io
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import BinaryIO

from sparsegui.errors import InputError
from sparsegui.progress import Progress, silent

DELIMITERS = "\t;,|"
TRIED_LINES = 200
LINES_A_REPORT = 500
MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "–", "—", ".", "missing"}
MISSING |= {"#div/0!", "#value!", "#num!", "inf", "-inf", "+inf"}
_SPACES = re.compile(r"(?<=\d)[ '’\u00a0\u202f](?=\d{3})")
_NUMBERS = {
    mark: re.compile(
        rf"[-+]?(\d+|[1-9]\d{{0,2}}(\{other}\d{{3}})+|(?=\{mark}\d))(\{mark}\d*)?(e[-+]?\d+)?"
    )
    for mark, other in (".,", ",.")
}

Row = tuple[int, list[str]]
"""A line's number, and its cells."""


def read_rows(stream: BinaryIO, progress: Progress = silent) -> tuple[list[Row], str]:
    """The rows that are not blank, and the delimiter: the one that cuts the most lines alike."""
    text = unicodedata.normalize("NFC", stream.read().decode("utf-8-sig", "backslashreplace"))
    if "\0" in text:
        raise InputError("this is no table in UTF-8; save it as “CSV UTF-8”.")
    start = "".join(islice(io.StringIO(text, newline=""), TRIED_LINES))

    def evenness(delimiter: str) -> int:
        widths = Counter(len(cells) for _, cells in _rows(start, delimiter) if len(cells) > 1)
        return max(widths.values(), default=0)

    # Decimal commas cut lines evenly too, so the other delimiters win unless clearly worse.
    counts = {delimiter: evenness(delimiter) for delimiter in DELIMITERS}
    best = max(counts.values())
    delimiter = next(each for each in DELIMITERS if counts[each] >= 0.7 * best)
    delimiter = " " if best < 2 and evenness(" ") > best + 1 else delimiter
    return _rows(text, delimiter, progress), delimiter


def _rows(text: str, delimiter: str, progress: Progress = silent) -> list[Row]:
    lines, rows = io.StringIO(text, newline=""), list[Row]()
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for line in reader:
        if reader.line_num % LINES_A_REPORT == 1:
            progress(lines.tell() / len(text), "Reading the table")
        cells = [cell.strip() for cell in line]
        # A comment has one cell; with more, it is NumPy's header.
        if any(cells) and (any(cells[1:]) or not cells[0].startswith("# ")):
            rows.append((reader.line_num, [cells[0].removeprefix("# "), *cells[1:]]))
    return rows


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def number_in(cell: str, mark: str) -> float | None:
    """With this decimal `mark`. NaN for a missing value, and None for text."""
    if is_missing(cell):
        return math.nan
    plain = (
        _SPACES.sub("", unicodedata.normalize("NFKC", cell).lower().replace("−", "-"))
        .removesuffix("%")
        .strip()
    )
    if not _NUMBERS[mark].fullmatch(plain):
        return None
    value = float(plain.replace("," if mark == "." else ".", "").replace(",", "."))
    return value if math.isfinite(value) else math.nan


def is_number(cell: str) -> bool:
    return not is_missing(cell) and any(number_in(cell, mark) is not None for mark in ".,")


def decimal_mark(rows: Sequence[Row], delimiter: str) -> str:
    """By the cells that can be read in only one way. If there are none, 1,234 is refused."""
    votes, doubtful = Counter[str](), None
    for line, cells in rows[: 10 * TRIED_LINES]:
        for cell in cells:
            if "," in cell or "." in cell:
                fitting = [mark for mark in ".," if number_in(cell, mark) is not None]
                votes.update(fitting if len(fitting) == 1 else ())
                if len(fitting) == 2 and "," in cell:
                    doubtful = doubtful or f"“{cell}” in line {line}"
    if doubtful and not votes and delimiter not in ",;":
        raise InputError(f"{doubtful} can be read in two ways; save the numbers with a point.")
    return (
        max(".,", key=votes.__getitem__) if votes else "," if doubtful and delimiter == ";" else "."
    )
