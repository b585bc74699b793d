"""Lines of text: strokes of one ink and one width, that stand on a common line."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from sparsegui.analysis.metallography.marks.inks import (
    Ink,
    counts_in,
    near_edge,
    patches_in,
    widened,
)
from sparsegui.arrays import Array, Box, window_of

LOWEST = 6  # pixels: the height of a legible letter
TALLEST = 0.15  # of the picture
MARGIN = 0.15  # of the picture: a label lies this near to an edge
MOST_PATCHES = 5000
MOST_TRIED = 16
CLUTTER = 0.7
NEARBY = 1.5  # of its height: how far around text other ink counts as clutter


@dataclass(frozen=True)
class PrintLikeness:
    """What a row of patches has in common with print.

    Of its `letters`, so many are `aligned` at top or bottom, and so many `bent` as no particle is.
    `unevenness` is the relative spread of their strokes' widths, and `boldness` that width over
    the height. `clutter` is the ink nearby over the row's own `ink`, and `sharpness` how far the
    `strength` falls in two pixels. The limits were set on labels drawn over real micrographs.
    """

    box: Box
    letters: int
    aligned: int
    bent: int
    strength: float
    unevenness: float
    boldness: float
    clutter: float
    sharpness: float
    ink: int

    @property
    def is_of_strokes(self) -> bool:
        return self.sharpness > 55 and 0.03 < self.boldness < 0.3 and self.unevenness < 0.35

    @property
    def is_long_text(self) -> bool:
        lined_up = self.aligned >= max(5, 0.7 * self.letters)
        formed = self.bent >= 2 or self.boldness < 0.15
        return self.is_of_strokes and lined_up and formed and self.unevenness < 0.22

    def is_label(self, share: float, coloured: bool) -> bool:
        """The fewer its letters, the more it must stand alone. It has `share` of all its ink."""
        if self.is_long_text:
            return self.clutter < CLUTTER
        if not self.is_of_strokes or not (coloured or self.strength > 200):
            return False
        if self.letters >= 3:
            formed = self.bent >= 1 or self.aligned >= 4 or coloured
            alone = self.clutter < (0.5 if share > 0.3 else 0.12)
            return formed and alone and self.aligned >= max(2, 0.55 * self.letters)
        pure = (
            self.strength > (170 if coloured else 235 if self.box[2] > 2 * self.box[3] else 250)
            and self.box[3] >= 2 * LOWEST
        )
        return pure and self.bent >= 1 and self.clutter < 0.05 and share > 0.6


def labels_in(ink: Ink, noiseless: bool) -> list[Box]:
    """The boxes of the printed labels in this ink.

    In a `noiseless` drawing or mask every shape is pure and sharp, so only long text counts.
    """
    mask, shape = ink.strength >= ink.threshold, ink.strength.shape
    rows = rows_in(mask, TALLEST * min(shape))
    whole = ~near_edge(rows, shape, 1e-6)  # what the edge cuts is lined up by it
    rows = rows[whole & (rows[:, 2] > 0.5 * rows[:, 3]) & near_edge(rows, shape, MARGIN)]
    if not len(rows):
        return []
    sums = cv2.integral(mask.view(np.uint8))
    own = counts_in(sums, rows)
    nearby = counts_in(sums, rows + (NEARBY * rows[:, 3:]).astype(int) * (-1, -1, 2, 2))
    alone = np.flatnonzero(nearby < (1 + CLUTTER) * own)
    labels = []
    for number in alone[np.argsort(rows[alone, 2], kind="stable")[-MOST_TRIED:]]:
        box, share = tuple(rows[number].tolist()), own[number] / sums[-1, -1]
        row = lettering_at(ink.strength, ink.threshold, box)
        if row and row.is_label(share, ink.coloured) and (row.is_long_text or not noiseless):
            labels.append(with_margin(box, shape))
    return labels


def caption_of(bar: Box, ink: Ink, pure: float) -> PrintLikeness | None:
    """The text over, under, beside or in the middle of a bar whose strength is `pure`."""
    strength = ink.strength
    tallest = min(TALLEST * min(strength.shape), max(0.6 * bar[2], 5 * LOWEST))
    zone = widened(bar, 6 * tallest, 2.5 * tallest, strength.shape)
    strength = strength[window_of(zone)].copy()
    usual = float(np.quantile(strength[::3, ::3], 0.8))
    thresholds = {min(each, pure - 15) for each in (pure, ink.threshold, (usual + pure) / 2)}
    left, top = bar[0] - zone[0], bar[1] - zone[1]
    block = strength[window_of(widened((left, top, *bar[2:]), 2, 1, strength.shape))]
    block[np.mean(block >= min(thresholds), axis=1) > 0.6] = 0
    found = []
    for threshold in sorted(thresholds):
        for box in map(tuple, rows_in(strength >= threshold, tallest).tolist()):
            across = max(box[0] - left - bar[2], left - box[0] - box[2])
            down = max(box[1] - top - bar[3], top - box[1] - box[3])
            if (across < 0 and down < 1.5 * box[3]) or (down < 0 and across < 2 * box[3]):
                row = lettering_at(strength, threshold, box) if box[2] > 1.2 * box[3] else None
                if row and row.is_of_strokes and row.aligned >= 2:
                    found.append(row)
    if not found:
        return None
    best = max(found, key=lambda each: each.aligned / (1 + each.clutter))
    return replace(best, box=(best.box[0] + zone[0], best.box[1] + zone[1], *best.box[2:]))


def with_margin(box: Box, shape: tuple[int, ...]) -> Box:
    """The box with room for dots, faint strokes and the ringing of JPEG."""
    return widened(box, 3 + 0.5 * box[3], 3 + 0.25 * box[3], shape)


def rows_in(mask: Array, tallest: float) -> Array:
    """The boxes around patches of a letter's size that stand side by side."""
    boxes = patches_in(mask)
    heights = boxes[:, 3]
    boxes = boxes[(heights >= LOWEST) & (heights <= tallest) & (boxes[:, 2] <= 5 * heights)]
    if not 0 < len(boxes) < MOST_PATCHES:
        return boxes[:0]
    middles, count = boxes[:, :2] + boxes[:, 2:] / 2, len(boxes)
    others = KDTree(middles * (1, 3)).query(middles * (1, 3), [*range(1, min(count, 6) + 1)])[1]
    apart = np.abs(middles[:, None] - middles[others])
    gaps = apart[..., 0] - (boxes[:, None, 2] + boxes[others, 2]) / 2
    low, high = (pick(boxes[:, None, 3], boxes[others, 3]) for pick in (np.minimum, np.maximum))
    linked = (gaps < 1.1 * high) & (apart[..., 1] < 0.4 * high) & (low > 0.4 * high)
    ends = np.nonzero(linked)[0], others[linked]
    _, rows = connected_components(coo_array((linked[linked], ends), (count, count)), False)
    order = np.argsort(rows, kind="stable")
    starts = np.flatnonzero(np.diff(rows[order], prepend=-1))
    corners = np.minimum.reduceat(boxes[order, :2], starts)
    sizes = np.maximum.reduceat(boxes[order, :2] + boxes[order, 2:], starts) - corners
    return np.hstack([corners, sizes])


def lettering_at(strength: Array, threshold: float, box: Box) -> PrintLikeness | None:
    height = box[3]
    near = widened(box, NEARBY * height, NEARBY * height, strength.shape)
    own = window_of((box[0] - near[0], box[1] - near[1], box[2], height))
    strength = strength[window_of(near)]
    mask = strength >= threshold
    inside = np.pad(mask[own], 1).view(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(inside)
    numbers = np.flatnonzero(stats[1:, 3] >= max(LOWEST - 1, 0.35 * height)) + 1
    if not len(numbers):
        return None
    strokes, bent, peaks = [], 0, []
    padded = np.pad(strength[own], 1)
    for number in numbers:
        window = window_of(widened(tuple(stats[number, :4]), 1, 1, labels.shape))
        letter = (labels[window] == number).view(np.uint8)
        outlines, _ = cv2.findContours(letter, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        rim = sum(cv2.arcLength(each, True) for each in outlines) + 3
        hull = cv2.arcLength(cv2.convexHull(np.vstack(outlines)), True) + 3
        strokes.append(2 * stats[number, 4] / rim)
        bent += rim > 1.25 * hull
        peaks.append(np.quantile(padded[window][letter > 0], 0.8))
    tops, bottoms = stats[numbers, 1], stats[numbers, 1] + stats[numbers, 3]
    slack = 0.5 + 0.04 * height
    aligned = max((np.abs(each - each[:, None]) <= slack).sum(1).max() for each in (tops, bottoms))
    ink = int(stats[numbers, 4].sum())
    grown = [cv2.dilate(mask.view(np.uint8), np.ones((n, n)))[own] > 0 for n in (3, 5)]
    ring = strength[own][grown[1] & ~grown[0]]
    peak = float(np.median(peaks))
    return PrintLikeness(
        box,
        len(numbers),
        int(aligned),
        int(bent),
        peak,
        float(np.std(strokes) / np.mean(strokes)),
        float(np.median(strokes) / height),
        (np.count_nonzero(mask) - np.count_nonzero(inside)) / ink,
        peak - float(np.median(ring)) if ring.size else 0,
        ink,
    )
