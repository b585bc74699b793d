"""Noticing written totals, and checking the cells against them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from sparsegui.analysis.digits.table.formats import Texts

FEWEST_ADDENDS = 2
LUCKY = 4  # digits of totals that must agree, lest it be chance
LEAST_LIKELY = 0.002  # of a reading that a total may choose, beside the likeliest
MOST_TITLES = 2  # cells at the start of a line that may be no part of its sum


@dataclass(frozen=True)
class Sum:
    """Of a line of cells from `start`, whose last is the total. One may need `mending`."""

    start: int
    agrees: bool
    mending: tuple[int, str] | None = None


def value_of(text: str) -> Fraction | None:
    plain = re.fullmatch(r"[-+]?\d*[.,]?\d+", text)
    return Fraction(text.replace(",", ".")) if plain else None


def sums_in(lines: Sequence[Sequence[Texts]], known: int | None = None) -> dict[int, Sum]:
    """The sums that the lines' totals stand for.

    By the number of each line that ends in a number; nothing, unless the lines end in totals. They
    do if most fit, or if it is `known` where their sums start.
    """
    best: dict[int, Sum] = {}
    most = LUCKY - 1
    for start in range(MOST_TITLES + 1):
        sums = {at: found for at, line in enumerate(lines) if (found := _sum(line, start))}
        right = [_first(lines[at][-1]) for at, each in sums.items() if each.agrees]
        digits = sum(len(re.sub(r"\D", "", each).lstrip("0")) for each in right)
        if start == known:
            return sums
        if digits > most and 4 * len(right) >= len(sums):
            best, most = sums, digits
    return best


def _first(texts: Texts) -> str:
    return next(iter(texts), "")


def _sum(line: Sequence[Texts], start: int) -> Sum | None:
    values = [value_of(_first(each)) for each in line]
    addends = [each for each in values[start:-1] if each is not None]
    if values[-1] is None or len(addends) < FEWEST_ADDENDS:
        return None
    if not (lack := values[-1] - sum(addends)):
        return Sum(start, True)
    mendings = [
        (share / line[at][_first(line[at])], at, text)
        for at in range(start, len(line))
        for text, share in line[at].items()
        if (value_of(text) or 0) - (values[at] or 0) == (-lack if at == len(line) - 1 else lack)
    ]
    odds, at, text = max(mendings, default=(0, 0, ""))
    return Sum(start, False, (at, text) if odds > LEAST_LIKELY else None)
