"""Sorting a table's entries into columns."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from sparsegui.analysis.digits.page.entries import NUMBERS, Entry, EntryKind
from sparsegui.analysis.digits.page.upright import UprightPage
from sparsegui.analysis.digits.table.lines import SAME_LINE, extent_of, usual_height, y_at
from sparsegui.analysis.digits.table.ruling import has_rule_between
from sparsegui.analysis.digits.table.spacing import AIRY, SPACED


def columns_of(page: UprightPage, figures: list[Entry], words: list[Entry]) -> list[list[Entry]]:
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
            spans[at] = extent_of(columns[at]) if entry.kind in NUMBERS else spans[at]
    merged: list[list[Entry]] = []
    for column in sorted(columns, key=lambda each: sum(extent_of(each))):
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
    if has_rule_between(page, left, right, entry.y - 2 * height, entry.y + 2 * height):
        return between
    y, start = y_at(entry, between), max(0, round(left))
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
    ys, height = [each.y for each in first + second], usual_height(first + second)
    (left, inner), (outer, right) = extent_of(first), extent_of(second)
    middles = (left + inner) / 2, (outer + right) / 2
    if has_rule_between(page, *middles, min(ys) - height, max(ys) + height):
        return False
    shared = sum(any(abs(a.y - b.y) < SAME_LINE * height for a in first) for b in second)
    if len({at[0].kind == EntryKind.PRINTED_WORD for at in (first, second)}) > 1:
        return False
    return outer - inner < SPACED * height and shared < 0.3 * max(len(first), len(second))
