"""Cells as numbers, as spreadsheets write them in any locale."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from sparsegui.arrays import Array
from sparsegui.files.cells import Row

TRIED_ROWS, TRIED_CELLS = 2000, 15_000
MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "–", "—", ".", "missing"}
MISSING |= {"inf", "-inf", "+inf"}
_ERROR = re.compile(r"#¡?[^\W\d][\w/]*[!?]|#(nv|n/[abd]|н/д)")  # a formula's, in any language
_SPACES = re.compile(r"(?<=\d)[ '’](?=\d{3})")
_CURRENCY = r"(?:[a-z]{0,2}\$|[€£¥₹₩₽₺₪฿₫₴元円]|(?:usd|eur|gbp|chf|kr|zł|kč|ft|руб)\.?)"
_MONEY = re.compile(rf"^([-+(]?) ?{_CURRENCY} ?| ?(?:{_CURRENCY}|%)(?=\)?$)")
_PLAIN = re.compile(r"[-+.0-9eE]*")
_NUMBERS = {
    mark: re.compile(
        rf"[-+]?(\d+|[1-9]\d{{0,2}}((\{other}\d\d)*\{other}\d{{3}})+|(?=\{mark}\d))(\{mark}\d*)?(e[-+]?\d+)?"
    )
    for mark, other in (".,", ",.")
}


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING or (cell[0] == "#" and bool(_ERROR.fullmatch(cell.lower())))


def number_in(cell: str, mark: str) -> float | None:
    """A cell's number, with this decimal `mark`. NaN for a missing value, and None for text."""
    if is_missing(cell):
        return math.nan
    if not _NUMBERS[mark].fullmatch(plain := cell):
        plain = unicodedata.normalize("NFKC", cell).lower().replace("−", "-")
        plain = _MONEY.sub(r"\1", _SPACES.sub("", plain)).strip()
        # As accountants write: a loss in brackets or with the sign last, and a dash for no money.
        plain = re.sub(r"^\((.*\d)\)$|^(.*\d)-$", r"-\1\2", plain)
        if not _NUMBERS[mark].fullmatch(plain := "0" if plain == "-" and len(cell) > 1 else plain):
            return None
    value = float(plain.replace("," if mark == "." else ".", "").replace(",", "."))
    return value if math.isfinite(value) else math.nan


def plain_numbers(cells: Sequence[str], mark: str) -> Array | None:
    """Quickly, if all are numbers with no more to them than a sign, a point and an exponent."""
    if mark == "." and _PLAIN.fullmatch("".join(cells)):
        with suppress(ValueError):
            values = np.array([float(cell or "nan") for cell in cells])
            return np.where(np.isfinite(values), values, np.nan)
    return None


def is_number(cell: str) -> bool:
    """Whether a cell holds a number. One in brackets is as likely a heading's unit or footnote."""
    return not (is_missing(cell) or cell[0] == "(") and any(
        number_in(cell, mark) is not None for mark in ".,"
    )


def decimal_mark(rows: Sequence[Row], delimiter: str) -> tuple[str, str]:
    """A table's decimal mark, by the cells that read in one way only; and any cell in doubt."""
    votes, doubtful = Counter[str](), dict[tuple[int, str], list[tuple[int, str]]]()
    for number, (line, cells) in enumerate(rows):
        if votes and (number > TRIED_ROWS or number * len(cells) > TRIED_CELLS):
            break
        for column, cell in enumerate(cells):
            if "," in cell or "." in cell:
                fitting = [mark for mark in ".," if number_in(cell, mark) is not None]
                votes.update(fitting if len(fitting) == 1 else ())
                if len(fitting) == 2 and not is_missing(cell):
                    doubtful.setdefault((column, "," if "," in cell else "."), []).append(
                        (line, cell)
                    )
    if (
        votes
        or not doubtful
        or (delimiter in (",", " ") and not any(at == "," for _, at in doubtful))
    ):
        return max(".,", key=votes.__getitem__), ""
    for (column, sign), found in doubtful.items():
        # 950 beside 1.050: decimals would have been written as 950.000 or as 1.05.
        hundreds = any(re.fullmatch(r"-?[1-9]\d\d", cells[column]) for _, cells in rows)
        noughts = any(cell.endswith("0") for _, cell in found)
        money = any(not cell[0].isdecimal() and _MONEY.match(cell) for _, cell in found)
        if (hundreds and noughts) or (delimiter == sign == "," and (hundreds or money)):
            return "," if sign == "." else ".", ""
    (_, sign), ((line, cell), *_) = next(iter(doubtful.items()))
    usual = "," if delimiter == ";" else "."
    return usual, "" if sign == usual else f"“{cell}” in line {line}"
