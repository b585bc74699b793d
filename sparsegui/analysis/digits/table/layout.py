"""Arranging a page's entries in tables, rows and columns, with or without rules."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from sparsegui.analysis.digits.page.entries import NUMBERS, Entry, EntryKind
from sparsegui.analysis.digits.page.upright import UprightPage
from sparsegui.analysis.digits.settings import AUTO, FREE
from sparsegui.arrays import Array

Rows = list[list[Entry | None]]

SAME_LINE = 0.6  # digit heights
BREAK, LEAST_BREAK = 2.6, 5  # rows, and digit heights, of nothing between two tables
RULED = 0.55  # of a stretch, along which a rule must show
SPACED = 2.0  # digit heights: single digits that are closer make one number
DIGIT_WIDTH, CLOSE, AIRY = 0.6, 0.2, 0.45  # digit heights; and a usual and a wide gap
APART, SCATTERED = 0.8, 0.15  # digit heights between two numbers; and the share of cells with two


@dataclass(frozen=True)
class Layout:
    """An empty cell is an entry of paper, where its place is known. `formats` are the columns'."""

    rows: Rows
    formats: tuple[str, ...]


def lay_out(page: UprightPage) -> list[Layout]:
    """A table is built from its numbers and dashes. Words then take their places in its rows."""
    figures = [each for each in page.entries if each.kind in (*NUMBERS, EntryKind.DASH)]
    words = [each for each in page.entries if each not in figures]
    tables = []
    figures = [at for each in _with_spaced_joined(page, figures) for at in _parted(page, each)]
    for block in _blocks(page, figures):
        if any(each.kind in NUMBERS for each in block):
            ys, height = [each.y for each in block], _usual_height(block)
            beside = [at for at in words if min(ys) - height < at.y < max(ys) + height]
            columns = _columns(page, block, beside)
            if _is_scattered(columns, height):
                rows, format = _in_lines(block, height), FREE
            else:
                filled = _with_blanks(_rows(columns, height), height)
                rows, format = _with_ruled_gaps(page, filled, height), AUTO
            tables.append(Layout(rows, (format,) * len(rows[0])))
    return tables


def _is_scattered(columns: list[list[Entry]], height: float) -> bool:
    """Whether the numbers keep to no columns."""
    numbers = ([each for each in column if each.kind in NUMBERS] for column in columns)
    lines = [line for column in numbers for line in lines_of(column, height)]
    parted = [any(b.left - a.right > APART * height for a, b in pairwise(at)) for at in lines]
    return bool(np.mean(parted) > SCATTERED)


def _in_lines(entries: list[Entry], height: float) -> Rows:
    lines = lines_of(entries, height)
    return [[*line, *[None] * (max(map(len, lines)) - len(line))] for line in lines]


def _with_blanks(rows: Rows, height: float) -> list[list[Entry]]:
    spans = [_span([*filter(None, column)]) for column in zip(*rows, strict=True)]

    def blank(row: list[Entry | None], column: int) -> Entry:
        (left, right), y = spans[column], _level({n: at for n, at in enumerate(row) if at}, column)
        return Entry((left + right) / 2, y, right - left, height, kind=EntryKind.PAPER)

    return [[at or blank(row, column) for column, at in enumerate(row)] for row in rows]


def _with_ruled_gaps(page: UprightPage, rows: list[list[Entry]], height: float) -> Rows:
    """Rows and columns that are ruled and empty, between those that are not."""

    def with_gaps(lines: Rows, rules: Array, places: list[tuple[float, float]]) -> Rows:
        gaps = [
            _empty_strips(rules, a, b, height / page.cell)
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


def _empty_strips(rules: Array, first: Array, second: Array, height: float) -> int:
    """Between two places, which are a row and a column of `rules`."""
    (top, middle), bottom = first.clip(0), max(0, second[0])
    part = rules[
        round(top) : round(bottom), max(0, round(middle - height)) : round(middle + height)
    ]
    return int(np.sum(np.diff(rules_in(part.mean(axis=1) > RULED)) > height)) if part.size else 0


def rules_in(ruled: Array) -> list[float]:
    """The middle of each run."""
    steps = np.diff(np.pad(ruled, 1).astype(int))
    return list(((np.flatnonzero(steps > 0) + np.flatnonzero(steps < 0)) / 2).tolist())


def _usual_height(entries: Sequence[Entry]) -> float:
    written = [each.height for each in entries if each.kind == EntryKind.NUMBER]
    return float(np.median(written or [each.height for each in entries]))


def _rule_between(page: UprightPage, left: float, right: float, top: float, bottom: float) -> bool:
    first, last, start, stop = (max(0, round(at / page.cell)) for at in (left, right, top, bottom))
    part = page.down[start : stop + 1, first : last + 1]
    return bool(part.size and part.any(axis=1).mean() > RULED)


def joined(entries: Sequence[Entry]) -> Entry:
    left, right = min(each.left for each in entries), max(each.right for each in entries)
    widths, main = [each.width for each in entries], max(entries, key=lambda each: each.width)
    if len(entries) == 1:
        return main
    xs = [x for each in entries for x in (each.left, each.right)]
    ys = [_y_at(each, x) for each in entries for x in (each.left, each.right)]
    slope, y = np.polyfit(
        np.subtract(xs, (left + right) / 2), ys, 1, w=np.repeat(widths, 2) ** 0.5
    ).tolist()
    height = float(np.average([each.height for each in entries], weights=widths))
    kind = EntryKind.NUMBER if any(at.kind == EntryKind.NUMBER for at in entries) else main.kind
    place, points = ((left + right) / 2, y, right - left), sum(each.points for each in entries)
    return Entry(*place, height, slope, kind, main.sureness, points=points)


def _with_spaced_joined(page: UprightPage, entries: list[Entry]) -> list[Entry]:
    runs: list[list[Entry]] = []
    for entry in sorted(entries, key=lambda each: each.x):
        run = next((at for at in reversed(runs) if _follows(page, at[-1], entry)), None)
        if run:
            run.append(entry)
        else:
            runs.append([entry])
    return [*map(joined, runs)]


def _parted(page: UprightPage, entry: Entry) -> list[Entry]:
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
        replace(entry, x=(a + b) / 2, y=_y_at(entry, (a + b) / 2), width=b - a)
        for a, b in pairwise([entry.left, *cuts, entry.right])
    ]


def _follows(page: UprightPage, first: Entry, second: Entry) -> bool:
    height, gap = max(first.height, second.height), second.left - first.right
    return (
        abs(_y_at(first, first.right) - _y_at(second, first.right)) < SAME_LINE * height
        and gap < SPACED * height
        and all(at.kind in NUMBERS and _is_spaced(at, gap) for at in (first, second))
        and not _rule_between(
            page,
            first.right - height / 2,
            second.left + height / 2,
            first.y - height,
            first.y + height,
        )
    )


def _y_at(entry: Entry, x: float) -> float:
    return entry.y + (x - entry.x) * entry.slope


def _is_spaced(entry: Entry, gap: float) -> bool:
    """Its own digits stand about so far apart, or it has only one."""
    if gap < CLOSE * entry.height:
        return True
    if entry.kind == EntryKind.PRINTED_NUMBER:
        return False
    spare = entry.width - DIGIT_WIDTH * entry.height * entry.digits
    return entry.digits < 2 or spare / (entry.digits - 1) > max(gap / 2, AIRY * entry.height)


def _blocks(page: UprightPage, entries: list[Entry]) -> list[list[Entry]]:
    """Parted where there is a wide gap that no rule runs across."""
    entries = sorted(entries, key=lambda each: each.y)
    if not entries:
        return []
    height, gaps = _usual_height(entries), np.diff([each.y for each in entries])
    pitches = gaps[gaps > height]
    widest = max(LEAST_BREAK * height, BREAK * np.median(pitches) if len(pitches) else 0)
    blocks, left, right = (
        [entries[:1]],
        min(at.left for at in entries),
        max(at.right for at in entries),
    )
    for above, below in pairwise(entries):
        if below.y - above.y > widest and not _rule_between(page, left, right, above.y, below.y):
            blocks.append([])
        blocks[-1].append(below)
    return blocks


def _span(column: list[Entry]) -> tuple[float, float]:
    left, right = np.median([[each.left, each.right] for each in column], axis=0).tolist()
    return left, right


def _columns(page: UprightPage, figures: list[Entry], words: list[Entry]) -> list[list[Entry]]:
    """Entries of the usual width come first, so that a title or a merged pair founds no column."""
    usual = np.median([each.width for each in figures if each.kind in NUMBERS])
    ordered = sorted(
        figures, key=lambda at: (at.kind not in NUMBERS, abs(np.log(at.width / usual)))
    )
    columns, spans = list[list[Entry]](), list[tuple[float, float]]()
    for entry in [*ordered, *words]:
        overlaps = np.array([min(entry.right, at[1]) - max(entry.left, at[0]) for at in spans])
        if not (overlaps > 0).any():
            columns.append([entry])
            spans.append((entry.left, entry.right))
            continue
        covered = [at for at, (a, b) in enumerate(spans) if overlaps[at] > 0.6 * (b - a)]
        covered = sorted((at for at in covered if len(columns[at]) > 2), key=spans.__getitem__)
        found = [_cut_between(page, entry, spans[a], spans[b]) for a, b in pairwise(covered)]
        cuts = [entry.left, *filter(None, found), entry.right]
        if entry.kind not in NUMBERS or len(covered) < 2 or None in found:
            covered, cuts = [int(overlaps.argmax())], [entry.left, entry.right]
        for at, (left, right) in zip(covered, pairwise(cuts), strict=True):
            columns[at].append(replace(entry, x=(left + right) / 2, width=right - left))
            spans[at] = _span(columns[at]) if entry.kind in NUMBERS else spans[at]
    merged: list[list[Entry]] = []
    for column in sorted(columns, key=lambda each: sum(_span(each))):
        if merged and _are_one(page, merged[-1], column):
            merged[-1] += column
        else:
            merged.append(column)
    return merged


def _cut_between(
    page: UprightPage, entry: Entry, first: tuple[float, float], second: tuple[float, float]
) -> float | None:
    """Where an entry that lies over two columns is two numbers: at a rule, or a gap in its ink."""
    left, right, height = sum(first) / 2, sum(second) / 2, entry.height
    between = (first[1] + second[0]) / 2
    if _rule_between(page, left, right, entry.y - 2 * height, entry.y + 2 * height):
        return between
    y, start = _y_at(entry, between), max(0, round(left))
    rows = page.writing[max(0, round(y - height / 2)) : round(y + height / 2), start : round(right)]
    inked = start + np.flatnonzero(rows.any(axis=0))
    gaps = [at for at in pairwise(inked.tolist()) if at[1] - at[0] > AIRY * height]
    middles = [
        (a + b) / 2 for a, b in gaps if a < second[0] + height / 4 and b > first[1] - height / 4
    ]
    return min(
        middles, key=lambda at: abs(at - between), default=between if entry.points > 1 else None
    )


def _are_one(page: UprightPage, first: list[Entry], second: list[Entry]) -> bool:
    """Neighbours with no rule between them are, if they are close and seldom share a line."""
    ys, height = [each.y for each in first + second], _usual_height(first + second)
    (left, inner), (outer, right) = _span(first), _span(second)
    middles = (left + inner) / 2, (outer + right) / 2
    if _rule_between(page, *middles, min(ys) - height, max(ys) + height):
        return False
    shared = sum(any(abs(a.y - b.y) < SAME_LINE * height for a in first) for b in second)
    if len({at[0].kind == EntryKind.PRINTED_WORD for at in (first, second)}) > 1:
        return False
    return outer - inner < SPACED * height and shared < 0.3 * max(len(first), len(second))


def _rows(columns: list[list[Entry]], height: float) -> Rows:
    """From the fullest column outwards, so that rows may bend, and hands write high or low."""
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


def _level(row: dict[int, Entry], column: int) -> float:
    nearest = sorted(row, key=lambda at: abs(at - column))[:3]
    return float(np.mean([row[at].y for at in nearest]))


def lines_of(entries: list[Entry], height: float) -> list[list[Entry]]:
    """Those that stand side by side, from the top and from the left."""
    lines: list[list[Entry]] = []
    for entry in sorted(entries, key=lambda each: each.y):
        if lines and entry.y - np.mean([at.y for at in lines[-1]]) < SAME_LINE * height:
            lines[-1].append(entry)
        else:
            lines.append([entry])
    return [sorted(line, key=lambda each: each.x) for line in lines]
