"""Finding a table's titles and data among the rows of a file."""

import re
from collections import Counter

import numpy as np

from sparsegui.errors import InputError
from sparsegui.files.cells import Row, is_missing, is_number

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
    r"(.*[\W_])?(id|index|name|file|filename|no|nr|row)\W*|#|sample|unnamed.*", re.I
)
TOTAL = re.compile(r"(grand )?(total|sum|mean|average)s?:?", re.IGNORECASE)


def titles_and_body(rows: list[Row]) -> tuple[list[str], list[Row], list[str]]:
    """Titles, the rows of data, and notes. Text above and below the table is passed over."""
    filled = [sum(map(bool, cells)) for _, cells in rows]
    usual = int(np.median(filled)) if rows else 0
    full = [at for at, count in enumerate(filled) if count >= max(2, 0.6 * usual)]
    if not full:
        raise InputError(
            "it has no rows of two or more columns, parted by commas, semicolons or tabs."
        )
    end = max(at for at, count in enumerate(filled) if count > 1 or at == full[-1])
    while end > full[-1] and not any(map(is_number, rows[end][1])):
        end -= 1
    rows = rows[full[0] : end + 1]
    if len(rows) == 1 and not any(map(is_number, rows[0][1])):
        raise InputError("it has titles, but no rows under them.")
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    for line, cells in rows:
        if any(cells[width:]):
            raise InputError(f"line {line} has {len(cells)} cells, where the others have {width}.")
    short_header = len(rows[0][1]) == width - 1 and not any(map(is_number, rows[0][1]))
    rows[0] = rows[0][0], [""] * short_header + rows[0][1]  # R gives its row names no title
    rows = [(line, (cells + [""] * width)[:width]) for line, cells in rows]
    numeric = [
        bool(np.mean([is_number(cells[at]) for _, cells in rows[-50:]]) > 0.5)
        for at in range(width)
    ]
    heads = 0
    while heads < min(len(rows) - 1, 10) and _is_heading(
        rows[heads][1], numeric, rows[heads + 1 :], heads
    ):
        heads += 1
    header = max(
        reversed([cells for _, cells in rows[:heads]]), key=_title_merit, default=[""] * width
    )
    titles: list[str] = []
    for number, title in enumerate(header, 1):
        title = " ".join(title.split()) or ("#" if heads and number == 1 else f"column {number}")
        titles.append(title if title not in titles else f"{title} ({number})")
    body, notes = [row for row in rows[heads:] if row[1] != header], []
    if len(body) > 1 and any(map(TOTAL.fullmatch, body[-1][1])):
        word = next(filter(TOTAL.fullmatch, body[-1][1]))
        if not any(word in cells for _, cells in body[:-1]):
            notes.append(f"Line {body.pop()[0]}, “{word}”, was left out.")
    return titles, body, notes


def _title_merit(cells: list[str]) -> tuple[int, int]:
    """Of several heading rows, the one with the most different words; a row of units has fewer."""
    return len(set(cells) - {""}), sum(map(len, cells))


def _is_heading(cells: list[str], numeric: list[bool], below: list[Row], number: int) -> bool:
    over_numbers = [cell for cell, is_so in zip(cells, numeric, strict=True) if is_so]
    words = [not is_number(cell) and not is_missing(cell) for cell in over_numbers]
    units = number > 0 and any(words) and not any(map(is_number, cells))
    if units or (words and np.mean(words) > 0.5):
        return True
    # Titles may be numbers, such as wavelengths, and a table may have no numbers at all.
    known = [
        at
        for at, cell in enumerate(cells)
        if cell.lower() in LABEL_TITLES or NAME_TITLE.fullmatch(cell)
    ]
    unique = any(all(row[at] != cells[at] for _, row in below) for at in known)
    counting = [cell for cell in cells if cell] == list(map(str, range(sum(map(bool, cells)))))
    return number == 0 and (unique or not any(numeric) or (counting and len(cells) > 3))
