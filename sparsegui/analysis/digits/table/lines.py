"""Entries that stand side by side: their lines, their extent, and making one of them."""

from collections.abc import Sequence

import numpy as np

from sparsegui.analysis.digits.page.entries import Entry, EntryKind

SAME_LINE = 0.6  # digit heights


def lines_of(entries: list[Entry], height: float) -> list[list[Entry]]:
    """The entries in lines of those that stand side by side, from the top and from the left."""
    lines: list[list[Entry]] = []
    for entry in sorted(entries, key=lambda each: each.y):
        if lines and entry.y - np.mean([at.y for at in lines[-1]]) < SAME_LINE * height:
            lines[-1].append(entry)
        else:
            lines.append([entry])
    return [sorted(line, key=lambda each: each.x) for line in lines]


def joined(entries: Sequence[Entry]) -> Entry:
    """One entry that covers them all, along the line that fits them best."""
    left, right = min(each.left for each in entries), max(each.right for each in entries)
    widths, main = [each.width for each in entries], max(entries, key=lambda each: each.width)
    if len(entries) == 1:
        return main
    xs = [x for each in entries for x in (each.left, each.right)]
    ys = [y_at(each, x) for each in entries for x in (each.left, each.right)]
    slope, y = np.polyfit(
        np.subtract(xs, (left + right) / 2), ys, 1, w=np.repeat(widths, 2) ** 0.5
    ).tolist()
    height = float(np.average([each.height for each in entries], weights=widths))
    kind = EntryKind.NUMBER if any(at.kind == EntryKind.NUMBER for at in entries) else main.kind
    place, points = ((left + right) / 2, y, right - left), sum(each.points for each in entries)
    return Entry(*place, height, slope, kind, main.sureness, points=points)


def usual_height(entries: Sequence[Entry]) -> float:
    written = [each.height for each in entries if each.kind == EntryKind.NUMBER]
    return float(np.median(written or [each.height for each in entries]))


def extent_of(column: list[Entry]) -> tuple[float, float]:
    left, right = np.median([[each.left, each.right] for each in column], axis=0).tolist()
    return left, right


def y_at(entry: Entry, x: float) -> float:
    return entry.y + (x - entry.x) * entry.slope
