"""Print on a plain ground: a white or black box on the picture, or a data bar."""

import cv2
import numpy as np

from sparsegui.analysis.metallography.marks.bars import Bar, bars_in, row_of_ticks
from sparsegui.analysis.metallography.marks.inks import (
    Ink,
    as_bytes,
    counts_in,
    near_edge,
    patches_in,
    widened,
)
from sparsegui.analysis.metallography.marks.lettering import lettering_at, rows_in
from sparsegui.arrays import Array, Box, window_of

PLAIN = 240  # the strength of a white or black ground, after JPEG
SMALLEST = 12  # pixels a side
LARGEST = 0.15  # of the picture's area
MARGIN = 0.15  # of the picture: a box lies this near to an edge
PRINT_CONTRAST = 70
MOST_TRIED = 12


def plates_in(ink: Ink) -> list[Box]:
    """Upright rectangles of this ink, whatever is printed on them."""
    mask = ink.strength >= PLAIN
    boxes = patches_in(mask)
    areas = boxes[:, 2] * boxes[:, 3]
    sized = (boxes[:, 2:].min(axis=1) >= SMALLEST) & (areas < 2 * LARGEST * mask.size)
    boxes = boxes[sized & near_edge(boxes, mask.shape, MARGIN)]
    if not len(boxes):
        return []
    counts = counts_in(cv2.integral(mask.view(np.uint8)), boxes)
    merits = counts * (counts / boxes[:, 2:].prod(axis=1)) ** 2
    tried = boxes[np.argsort(merits, kind="stable")[-MOST_TRIED:]].tolist()
    found = (_rectangle(ink.strength, tuple(box)) for box in tried)
    return [each for each in found if each]


def _rectangle(strength: Array, box: Box) -> Box | None:
    """Without whatever of the picture's own touches it, if its sides are then straight."""
    mask = strength[window_of(box)] >= PLAIN - 20
    rows, columns = (
        np.flatnonzero(counts > 0.7 * counts.max()) for counts in (mask.sum(1), mask.sum(0))
    )
    top, bottom = box[1] + int(rows[0]), box[1] + int(rows[-1]) + 1
    left, right = box[0] + int(columns[0]), box[0] + int(columns[-1]) + 1
    width, height = right - left, bottom - top
    if min(width, height) < SMALLEST or width * height > LARGEST * strength.size:
        return None
    corner = min(width, height) // 6  # which may be rounded
    across = strength[:, left + corner : right - corner]
    down = strength[top + corner : bottom - corner].T
    sides = [
        (across[top:], across[:top][::-1]),
        (across[:bottom][::-1], across[bottom:]),
        (down[left:], down[:left][::-1]),
        (down[:right][::-1], down[right:]),
    ]
    for inner, outer in sides:
        if np.mean(inner[:2].max(axis=0) >= PLAIN - 20) < 0.96:
            return None
        if len(outer) > 3 and np.mean(outer[:3].min(axis=0) < PLAIN - 10) < 0.6:
            return None
    return left, top, width, height


def print_on(levels: Array, tints: Array | None) -> Array:
    """The strength of print on a plain ground, as bytes."""
    strength = np.abs(levels - np.median(levels[::2, ::2]))
    if tints is not None:
        strength = np.maximum(strength, np.abs(tints - np.median(tints[::4, ::4], (0, 1))).max(2))
    return as_bytes(strength)


def has_text(strength: Array) -> bool:
    if (darkest := int(strength.max())) < PRINT_CONTRAST or np.mean(strength < 24) < 0.35:
        return False
    boxes = rows_in(strength >= darkest / 2, len(strength) - 2)
    rows = (lettering_at(strength, darkest / 2, tuple(box)) for box in boxes[:MOST_TRIED].tolist())
    return any(
        row
        and row.is_of_strokes
        and (row.bent or row.aligned > 2)
        and row.box[3] > len(strength) / 8
        for row in rows
    )


def bar_on(strength: Array) -> Bar | None:
    """The longest bar that stands free: the rules of a table meet others."""
    mask = strength >= PRINT_CONTRAST
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    for bar in bars_in(strength, PRINT_CONTRAST):
        left, _, width, height = stats[labels[int(bar.y), bar.box[0] + 3], :4]
        free = left > bar.box[0] - 4 and width < bar.box[2] + 8 and height < len(strength) - 1
        free &= bar.box[2] > 1.3 * height  # as no letter is
        beside = mask[window_of(widened(bar.box, 0, 2, mask.shape))][:, 4:-4]
        # The strokes of letters that have run together are no bar.
        clean = bar.length > 3 * SMALLEST or np.ptp(beside.sum(axis=0)) <= 1
        if free and clean and (all(bar.ticks) or bar.length > 2 * SMALLEST):
            return bar
    return row_of_ticks(mask)
