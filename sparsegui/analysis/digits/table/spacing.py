"""One entry a number: spaced digits are joined, and numbers that meet at a rule are parted."""

from dataclasses import replace
from itertools import pairwise

from sparsegui.analysis.digits.page.entries import NUMBERS, Entry, EntryKind
from sparsegui.analysis.digits.page.upright import UprightPage
from sparsegui.analysis.digits.table.lines import SAME_LINE, joined, y_at
from sparsegui.analysis.digits.table.ruling import RULED, has_rule_between, rules_in

SPACED = 2.0  # digit heights: single digits that are closer make one number
DIGIT_WIDTH, CLOSE, AIRY = 0.6, 0.2, 0.45  # digit heights; and a usual and a wide gap


def with_spaced_joined(page: UprightPage, entries: list[Entry]) -> list[Entry]:
    runs: list[list[Entry]] = []
    for entry in sorted(entries, key=lambda each: each.x):
        run = next((at for at in reversed(runs) if _follows(page, at[-1], entry)), None)
        if run:
            run.append(entry)
        else:
            runs.append([entry])
    return [*map(joined, runs)]


def parted_at_rules(page: UprightPage, entry: Entry) -> list[Entry]:
    """Numbers that have run together over a rule have a point each. A comb has more teeth."""
    if entry.points < 2:
        return [entry]
    edges = (
        entry.y - entry.height,
        entry.y + entry.height,
        entry.left + entry.height,
        entry.right - entry.height,
    )
    top, bottom, left, right = (max(0, round(each / page.cell)) for each in edges)
    rules = rules_in(page.down[top:bottom, left:right].sum(axis=0) > RULED * (bottom - top))
    cuts = [(left + each) * page.cell for each in rules] if len(rules) < entry.points else []
    return [
        replace(entry, x=(a + b) / 2, y=y_at(entry, (a + b) / 2), width=b - a)
        for a, b in pairwise([entry.left, *cuts, entry.right])
    ]


def _follows(page: UprightPage, first: Entry, second: Entry) -> bool:
    height, gap = max(first.height, second.height), second.left - first.right
    return (
        abs(y_at(first, first.right) - y_at(second, first.right)) < SAME_LINE * height
        and gap < SPACED * height
        and all(at.kind in NUMBERS and _is_spaced(at, gap) for at in (first, second))
        and not has_rule_between(
            page,
            first.right - height / 2,
            second.left + height / 2,
            first.y - height,
            first.y + height,
        )
    )


def _is_spaced(entry: Entry, gap: float) -> bool:
    """Its own digits stand about so far apart, or it has only one."""
    if gap < CLOSE * entry.height:
        return True
    if entry.kind == EntryKind.PRINTED_NUMBER:
        return False
    spare = entry.width - DIGIT_WIDTH * entry.height * entry.digits
    return entry.digits < 2 or spare / (entry.digits - 1) > max(gap / 2, AIRY * entry.height)
