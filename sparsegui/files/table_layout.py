"""Finding a table's titles and data among the rows of a file."""

import re
from collections import Counter
from itertools import compress, takewhile

import numpy as np

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files.cells import LINES_A_REPORT, Row
from sparsegui.files.numbers import is_missing, is_number, number_in
from sparsegui.parallel import chunks
from sparsegui.progress import Progress, reporting, span

LABEL_TITLES = (
    "class",
    "label",
    "target",
    "category",
    "species",
    "diagnosis",
    "group",
    "type",
    "y",
)
NAME_TITLE = re.compile(
    r"(?i:(.*[\W_])?(id|index|name|file|filename|no|nr|row)\W*|#|sample|unnamed.*"
    r"|(sample|specimen|serial|record|case|part|row|subject|patient)[\W_]*(number|num|#)\W*)"
    r"|.*[a-z](ID|Id)"
)
TOTAL = re.compile(
    r"(?i)((grand |sub-?)?total|tot|sum|mean|average|avg|median|sd|std|stdev|min|max"
    r"|summe|gesamt|mittelwert|somme|moy(enne)?|totale|suma|promedio|итого|合计|合計|平均)s?[.:]?"
)
UNIT = re.compile(r"[\[(].*[])]")
MOST_HEADINGS = 10


def titles_and_body(rows: list[Row], progress: Progress) -> tuple[list[str], list[Row], list[str]]:
    """Titles, the rows of data, and notes. Text above and below the table is passed over."""
    rows = _of_one_width(_without_surroundings(rows))
    progress(0.3, "Reading the table")
    last, width = [cells for _, cells in rows[-50:]], len(rows[0][1])
    numeric = [bool(np.mean([is_number(row[at]) for row in last]) >= 0.5) for at in range(width)]
    heads = 0
    while heads < min(len(rows) - 1, MOST_HEADINGS) and _is_heading(rows[heads:], numeric, heads):
        heads += 1
    header = max((cells for _, cells in rows[:heads]), key=_title_merit, default=[""] * width)
    # Where headings are merged over several rows, a title may stand in any of them.
    above = [cells for _, cells in takewhile(lambda row: row[1] is not header, rows[:heads])]
    headings = zip(header, *reversed(above), strict=True)
    titles: list[str] = []
    for number, words in enumerate(headings, 1):
        title = next(filter(None, words), "") if number > 1 or heads > 2 else words[0]
        title = " ".join(title.split()) or ("#" if heads and number == 1 else f"column {number}")
        titles.append(title if title not in titles else f"{title} ({number})")
    body, notes = [row for row in rows[heads:] if row[1] != header], []
    body = [row for row in body if not all(map(is_missing, row[1]))] or body  # dashes for units
    while len(body) > 1 and (word := next(filter(TOTAL.fullmatch, body[-1][1]), "")):
        if any(word in cells for _, cells in body[:-1]):
            break
        notes.append(f"Line {body.pop()[0]}, “{word}”, was left out.")
    totals: dict[int, str] = {}
    for some in reporting(
        chunks(len(body), LINES_A_REPORT), span(progress, 0.5, 1), "Reading the table"
    ):
        totals |= filter(None, (_total_in(row, numeric) for row in body[some]))
    notes += [f"Line {line}, “{word}”, was left out." for line, word in list(totals.items())[:1]]
    notes += [f"So were {len(totals) - 1} more rows of totals."] if len(totals) > 1 else []
    return titles, [row for row in body if row[0] not in totals] or body, notes


def _total_in(row: Row, numeric: list[bool]) -> tuple[int, str] | None:
    """In a column of words, such a word could be a class."""
    words = (
        cell for cell, is_so in zip(row[1], numeric, strict=True) if is_so and cell[:1].isalpha()
    )
    return next(((row[0], word) for word in words if TOTAL.fullmatch(word)), None)


def _without_surroundings(rows: list[Row]) -> list[Row]:
    filled = [sum(map(bool, cells)) for _, cells in rows]
    usual = int(np.median(filled)) if rows else 0
    full = [at for at, count in enumerate(filled) if count >= min(usual, max(2, 0.6 * usual))]
    numbered = [at for at, (_, cells) in enumerate(rows) if any(map(is_number, cells))]
    if len(rows) < 2 and not numbered:
        raise InputError("it has no rows of data.")
    first = min(full[:1] + [at for at in numbered[:1] if len(rows[at][1]) > 1])
    return rows[first : max(full[-1:] + numbered[-1:]) + 1]


def _of_one_width(rows: list[Row]) -> list[Row]:
    (first_line, first), body = rows[0], rows[1:] or rows
    width = Counter(len(cells) for _, cells in body).most_common(1)[0][0]
    if not any(map(is_number, first)):
        if len(first) == width - 1 and any(any(cells[width - 1 :]) for _, cells in body):
            first = ["", *first]  # R gives its row names no title
        width = max(width, len(first))
    rows = [(first_line, first), *rows[1:]]
    for line, cells in rows:
        if any(cells[width:]):
            raise InputError(f"line {line} has {len(cells)} cells, where the others have {width}.")
    return [(line, (cells + [""] * width)[:width]) for line, cells in rows]


def _known_titles(cells: list[str]) -> list[int]:
    return [
        at
        for at, cell in enumerate(cells)
        if cell.lower() in LABEL_TITLES or NAME_TITLE.fullmatch(cell)
    ]


def _title_merit(cells: list[str]) -> tuple[bool, int]:
    """Of several heading rows. Units repeat, have gaps or stand in brackets."""
    words = {cell for cell in cells if not (is_missing(cell) or UNIT.fullmatch(cell))}
    return bool(_known_titles(cells)), len(words)


def _is_heading(rows: list[Row], numeric: list[bool], number: int) -> bool:
    """Whether the first of these rows is one. `number` of them have come before."""
    cells, below = rows[0][1], [cells for _, cells in rows[1:]]
    over_numbers = [cell for cell, is_so in zip(cells, numeric, strict=True) if is_so]
    words = [not is_number(cell) and not is_missing(cell) for cell in over_numbers]
    units = number > 0 and any(words) and not any(map(is_number, cells))
    if units or (words and np.mean(words) > 0.5):
        return True
    if number > 0:
        return False
    # A table may have no numbers, and titles may be numbers, such as wavelengths.
    own = [at for at, cell in enumerate(cells) if all(row[at] != cell for row in below)]
    known = set(own) & set(_known_titles(cells))
    return bool(own and (known or not any(numeric) or _is_scale(cells, below, numeric)))


def _is_scale(cells: list[str], below: list[list[str]], numeric: list[bool]) -> bool:
    """Numbers that rise evenly, or whole ones that rise where no other row's do."""

    def steps(row: list[str]) -> Array:
        numbers = filter(is_number, compress(row, numeric))
        return np.diff([number_in(cell, ".") or number_in(cell, ",") or 0 for cell in numbers])

    if len(own := steps(cells)) < 3 or own.min() <= 0:
        return False
    whole = all(cell.isdecimal() and int(cell) > 99 for cell in compress(cells, numeric))
    alone = whole and len(below) > 2 and not any((steps(row) > 0).all() for row in below[:50])
    return alone or bool(own.max() < 1.1 * own.min())
