"""Arranging a page's entries in tables, rows and columns, with or without rules."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sparsegui.analysis.digits.page.entries import NUMBERS, Entry, EntryKind
from sparsegui.analysis.digits.page.upright import UprightPage
from sparsegui.analysis.digits.settings import AUTO, FREE
from sparsegui.analysis.digits.table.columns import columns_of
from sparsegui.analysis.digits.table.lines import lines_of, usual_height
from sparsegui.analysis.digits.table.rows import Rows, rows_of, with_blanks, with_ruled_gaps
from sparsegui.analysis.digits.table.ruling import has_rule_between
from sparsegui.analysis.digits.table.spacing import parted_at_rules, with_spaced_joined

BREAK, LEAST_BREAK = 2.6, 5  # rows, and digit heights, of nothing between two tables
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
    figures = [
        at for each in with_spaced_joined(page, figures) for at in parted_at_rules(page, each)
    ]
    for block in _blocks(page, figures):
        if any(each.kind in NUMBERS for each in block):
            ys, height = [each.y for each in block], usual_height(block)
            beside = [at for at in words if min(ys) - height < at.y < max(ys) + height]
            columns = columns_of(page, block, beside)
            if _is_scattered(columns, height):
                rows, format = _in_lines(block, height), FREE
            else:
                filled = with_blanks(rows_of(columns, height), height)
                rows, format = with_ruled_gaps(page, filled, height), AUTO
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


def _blocks(page: UprightPage, entries: list[Entry]) -> list[list[Entry]]:
    """Parted where there is a wide gap that no rule runs across."""
    entries = sorted(entries, key=lambda each: each.y)
    if not entries:
        return []
    height, gaps = usual_height(entries), np.diff([each.y for each in entries])
    pitches = gaps[gaps > height]
    widest = max(LEAST_BREAK * height, BREAK * np.median(pitches) if len(pitches) else 0)
    blocks, left, right = (
        [entries[:1]],
        min(at.left for at in entries),
        max(at.right for at in entries),
    )
    for above, below in pairwise(entries):
        if below.y - above.y > widest and not has_rule_between(page, left, right, above.y, below.y):
            blocks.append([])
        blocks[-1].append(below)
    return blocks
