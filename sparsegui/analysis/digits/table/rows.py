"""Lining up the columns' entries in rows, with the cells and lines that are empty."""

from itertools import pairwise

import numpy as np

from sparsegui.analysis.digits.page.entries import NUMBERS, Entry, EntryKind
from sparsegui.analysis.digits.page.upright import UprightPage
from sparsegui.analysis.digits.table.lines import SAME_LINE, extent_of, joined, lines_of
from sparsegui.analysis.digits.table.ruling import empty_strips
from sparsegui.arrays import Array

Rows = list[list[Entry | None]]


def rows_of(columns: list[list[Entry]], height: float) -> Rows:
    """Line the columns' entries up in rows.

    From the fullest column outwards, so that rows may bend, and hands write high or low.
    """
    cells = [[*map(joined, lines_of(column, height))] for column in columns]
    steps = [b.y - a.y for column in cells for a, b in pairwise(column)]
    reach = max(0.5 * float(np.quantile(steps, 0.3)), SAME_LINE * height) if steps else height
    first = max(range(len(cells)), key=lambda at: sum(each.kind in NUMBERS for each in cells[at]))
    rows: list[dict[int, Entry]] = []
    for number in sorted(range(len(cells)), key=lambda at: abs(at - first)):
        levels = np.array([_level(row, number) for row in rows])
        gaps = np.array([each.y for each in cells[number]])[:, None] - levels
        if len(near := gaps[abs(gaps) < reach]) > 2:
            gaps -= np.median(near)
        placed = set()
        for flat in np.argsort(abs(gaps), axis=None, kind="stable")[: np.sum(abs(gaps) < reach)]:
            entry, row = divmod(int(flat), len(levels))
            if entry not in placed and number not in rows[row]:
                rows[row][number] = cells[number][entry]
                placed.add(entry)
        rows += [{number: each} for at, each in enumerate(cells[number]) if at not in placed]
    rows = [
        row for row in rows if any(each.kind != EntryKind.PRINTED_WORD for each in row.values())
    ]
    rows.sort(key=lambda row: _level(row, first))
    used = sorted({number for row in rows for number in row})
    return [[row.get(number) for number in used] for row in rows]


def with_blanks(rows: Rows, height: float) -> list[list[Entry]]:
    spans = [extent_of([*filter(None, column)]) for column in zip(*rows, strict=True)]

    def blank(row: list[Entry | None], column: int) -> Entry:
        (left, right), y = spans[column], _level({n: at for n, at in enumerate(row) if at}, column)
        return Entry((left + right) / 2, y, right - left, height, kind=EntryKind.PAPER)

    return [[at or blank(row, column) for column, at in enumerate(row)] for row in rows]


def with_ruled_gaps(page: UprightPage, rows: list[list[Entry]], height: float) -> Rows:
    """Rows and columns that are ruled and empty, between those that are not."""

    def with_gaps(lines: Rows, rules: Array, places: list[tuple[float, float]]) -> Rows:
        gaps = [
            empty_strips(rules, a, b, height / page.cell)
            for a, b in pairwise(np.divide(places, page.cell))
        ]
        habit = min(gaps) if len(gaps) > 2 else 0  # some people write on every other line
        blank: list[Entry | None] = [None] * len(lines[0])
        return [
            at
            for line, gap in zip(lines, [*gaps, habit], strict=True)
            for at in [line, *[blank] * (gap - habit)]
        ]

    middle, across = [row[len(row) // 2] for row in rows], rows[len(rows) // 2]
    lines = with_gaps([[*row] for row in rows], page.across, [(at.y, at.x) for at in middle])
    lines = with_gaps(
        [*map(list, zip(*lines, strict=True))], page.down.T, [(at.x, at.y) for at in across]
    )
    return [*map(list, zip(*lines, strict=True))]


def _level(row: dict[int, Entry], column: int) -> float:
    nearest = sorted(row, key=lambda at: abs(at - column))[:3]
    return float(np.mean([row[at].y for at in nearest]))
