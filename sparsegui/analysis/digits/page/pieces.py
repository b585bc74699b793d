"""Cutting a line into more pieces than it has digits, and listing the ways to join them."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.signal import find_peaks

from sparsegui.analysis.digits.glyphs import glyph_of, stroke_width
from sparsegui.analysis.digits.page.lines import HEIGHT
from sparsegui.arrays import Array, Box
from sparsegui.kernels import kernel

INKED = 0.25
# In digit heights.
SPECK, DOT = 0.07, 0.34
NARROWEST_CUT, CUT_SPACING = 0.5, 0.17
WIDEST, WIDEST_GAP = 2.0, 0.45
NOTCH, FACING, LEAST_INK = 0.06, 0.3, 0.22
MOST_PIECES = 10
DETOUR = 0.12  # what a cut pays for a step sideways, in pixels of ink
SHARED = np.ones((3, 5), np.uint8)  # touching digits both get the ink at their cut


@dataclass(frozen=True)
class Candidate:
    """The pieces from `start` up to `stop`, as one character. `box` is in the line's pixels."""

    start: int
    stop: int
    box: Box
    glyph: Array
    placement: Array


class Pieces:
    """`owners` numbers each pixel's piece from left to right, or is −1. `dots` are set aside."""

    def __init__(self, ink: Array) -> None:
        self.ink = ink
        count, marks, sizes, centres = cv2.connectedComponentsWithStats(
            (ink > INKED).astype(np.uint8)
        )
        self._boxes, self.pen = sizes[:, :4], stroke_width(ink > INKED)
        self._tall = [each for each in range(1, count) if sizes[each, 3] > 0.55 * HEIGHT]
        self.dots: list[Box] = []
        found = []
        for mark in range(1, count):
            left, top, width, height = sizes[mark, :4].tolist()
            extent, below = max(width, height) / HEIGHT, centres[mark, 1] - self.middle_at(left)
            if extent < DOT and below > 0.15 * HEIGHT:
                self.dots += [(left, top, width, height)] if extent > SPECK else []
            elif extent > 1.5 * SPECK:
                window = np.s_[top : top + height, left : left + width]
                for rows, columns in _cut(ink[window] * (marks[window] == mark)):
                    found.append((rows + top, columns + left, mark))
        found.sort(key=lambda piece: piece[1].mean())
        self.owners = np.full(ink.shape, -1, np.int32)
        for number, (rows, columns, _) in enumerate(found):
            self.owners[rows, columns] = number
        self.count, self._marks = len(found), [mark for *_, mark in found]
        self._extents = np.array(
            [[x.min(), y.min(), x.max() + 1, y.max() + 1] for y, x, _ in found]
        )

    def middle_at(self, x: float) -> float:
        """The height of the line's middle, from the nearest tall marks."""
        if not self._tall:
            return len(self.ink) / 2
        left, top, width, height = self._boxes[self._tall].T
        return float(np.median((top + height / 2)[np.argsort(np.abs(left + width / 2 - x))[:5]]))

    def candidates(self) -> list[Candidate]:
        found = []
        for start in range(self.count):
            right, widest_gap = self._extents[start, 2], 0
            for stop in range(start + 1, min(self.count, start + MOST_PIECES) + 1):
                widest_gap = max(widest_gap, self._extents[stop - 1, 0] - right)
                right = max(right, self._extents[stop - 1, 2])
                width = right - self._extents[start:stop, 0].min()
                if stop > start + 1 and (
                    width > WIDEST * HEIGHT or widest_gap > WIDEST_GAP * HEIGHT
                ):
                    break
                found.append(self._candidate(start, stop, widest_gap))
        return found

    def _candidate(self, start: int, stop: int, gap: int) -> Candidate:
        extents = self._extents
        left, top = extents[start:stop, :2].min(0)
        right, bottom = extents[start:stop, 2:].max(0)
        window = np.s_[max(0, top - 1) : bottom + 1, max(0, left - 2) : right + 2]
        owners = self.owners[window]
        own = (start <= owners) & (owners < stop)
        rim = cv2.dilate(own.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
        severed = [
            np.count_nonzero(rim & side)
            for side in ((owners >= 0) & (owners < start), owners >= stop)
        ]
        middle = self.middle_at((left + right) / 2)
        before = left - extents[:start, 2].max() if start else HEIGHT
        after = extents[stop:, 0].min() - right if stop < self.count else HEIGHT
        lengths = [top - middle, bottom - middle, right - left, bottom - top, 3 * gap]
        lengths += [
            *np.clip([before, after], -HEIGHT / 2, HEIGHT / 2) * 2,
            own.sum() / self.pen / 3,
        ]
        placement = [*np.divide(lengths, HEIGHT), *np.sqrt(np.divide(severed, self.pen)) / 2]
        return Candidate(
            start,
            stop,
            (int(left), int(top), int(right - left), int(bottom - top)),
            glyph_of(self.ink[window] * cv2.dilate(own.astype(np.uint8), SHARED)),
            np.array([*placement, min(len(set(self._marks[start:stop])) - 1, 2) / 2], np.float32),
        )


def _cut(ink: Array) -> list[tuple[Array, Array]]:
    """The rows and columns of each part of a mark, cut from top to bottom through little ink."""
    rows, columns = np.nonzero(ink)
    sides = np.zeros(len(rows), int)
    if ink.shape[1] > NARROWEST_CUT * HEIGHT:
        taken = [np.zeros(len(rows), bool), np.ones(len(rows), bool)]
        least = max(4.0, LEAST_INK * HEIGHT * stroke_width(ink))  # pixels between two cuts
        for path in _cuts_in_order(ink):
            beyond = columns > path[rows]
            if min(np.count_nonzero(beyond != other) for other in taken) >= least:
                taken.append(beyond)
                sides += beyond
    return [(rows[sides == side], columns[sides == side]) for side in np.unique(sides)]


def _cuts_in_order(ink: Array) -> Iterator[Array]:
    """First from notch to notch of the outline, where digits touch; then through the least ink."""
    rows, depths = np.arange(len(ink)), [(each > 0).argmax(axis=0) for each in (ink, ink[::-1])]
    above, below = (find_peaks(each, prominence=NOTCH * HEIGHT)[0] for each in depths)
    for upper in above:
        for lower in below[np.abs(below - upper) < FACING * HEIGHT]:
            yield np.interp(rows, [depths[0][upper], len(ink) - depths[1][lower]], [upper, lower])
    for notch in (*above, *below):
        yield np.full(len(ink), notch)
    costs, paths = _cheapest_paths(ink.astype(np.float32))
    places: list[int] = []
    for place in np.argsort(costs, kind="stable")[: int(0.8 * len(costs))]:
        if all(abs(place - other) >= CUT_SPACING * HEIGHT for other in places):
            places.append(place)
            yield paths[place]


@kernel()
def _cheapest_paths(ink: Array) -> tuple[Array, Array]:
    """For each column, the cost and course of the best cut that passes it at half height."""
    height, width = ink.shape
    costs, paths = np.zeros(width), np.zeros((width, height), np.int64)
    for first, direction in ((0, 1), (height - 1, -1)):
        totals, steps = np.zeros(width), np.zeros((height, width), np.int64)
        for row in range(first, height // 2 + direction, direction):
            earlier = totals.copy()
            for column in range(width):
                best = earlier[column]
                for step in (-1, 1):
                    if 0 <= column + step < width:
                        # Or a cut could slip between pixels that touch at their corners.
                        cost = earlier[column + step] + DETOUR + ink[row, column + step] / 2
                        if cost < best:
                            best, steps[row, column] = cost, step
                totals[column] = best + ink[row, column]
        costs += totals
        for start in range(width):
            column = start
            for row in range(height // 2, first - direction, -direction):
                paths[start, row] = column
                column += steps[row, column]
    return costs, paths
