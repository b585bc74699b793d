"""Taking ruled lines and the borders of boxes out of a straightened page."""

import cv2
import numpy as np

from sparsegui.analysis.digits.glyphs import stroke_width
from sparsegui.arrays import Array, Box

SHORTEST_BORDER = 13  # pixels
SQUARENESS = 0.93  # the share of its bounding box that a box's inside fills; a nought's fills 0.8
FEWEST_CELLS = 3
FAINT_LINE = 0.3  # of the page's ink


def without_rules(
    darkness: Array, ink: Array, across: int, down: int, height: float = np.inf
) -> Array:
    """Less straight lines at least so long `across` and `down`, and less the borders of boxes.

    `ink` marks the strokes found so far. Where one crosses a line or lies on it, it stays. `height`
    is that of the digits.
    """
    if not ink.any():
        return darkness
    faint = FAINT_LINE * float(np.quantile(darkness[ink], 0.75))
    marked = ink | (darkness > 1.3 * faint)
    boxes = _boxes_in(marked)
    near_boxes = _bands_around(boxes, marked.shape)
    if cells := [box[2:] for box in boxes if box[3] > height]:
        # A box that a digit cuts in two is not found, but it is as large as the others.
        width, tall = np.median(cells, axis=0)
        across, down = min(across, round(max(width, height))), min(down, round(tall))
    level = _level_lines(darkness, near_boxes[0], across, faint)
    near_uprights = near_boxes[1] | _around_ticks(marked, marked & (level > 0.6 * darkness), height)
    upright = _level_lines(darkness.T.copy(), near_uprights.T, down, faint).T
    on_level, on_upright = (marked & (lines > 0.6 * darkness) for lines in (level, upright))
    crossing = on_level & ~on_upright & _crossings(marked, on_level, across)
    crossing |= on_upright & ~on_level & _crossings(marked.T, on_upright.T, down).T
    # A line's darkness varies along it, and what was found of it is only its least.
    rest = darkness - np.maximum(level, upright).clip(0, darkness.clip(0))
    return np.where(crossing, darkness, np.where(on_level | on_upright, 0, rest))


def _runs(values: Array, length: int) -> Array:
    """What is left of level lines at least so long, which may wander by a pixel."""
    thick = cv2.dilate(values, np.ones((3, 1), np.uint8))
    kernel = np.ones((1, length | 1), np.uint8)
    return cv2.dilate(cv2.erode(thick, kernel, borderValue=(0,)), kernel)


def _level_lines(darkness: Array, near_boxes: Array, length: int, faint: float) -> Array:
    lines = np.maximum(_runs(darkness, length), _runs(darkness, SHORTEST_BORDER) * near_boxes)
    return lines * (lines > faint / 2)


def _crossings(marked: Array, ruled: Array, length: int) -> Array:
    """Where the ink is, for a short way, clearly thicker than a level line."""
    thicker = np.ones((round(stroke_width(ruled) * 1.3) + 3, 1), np.uint8)
    thick = cv2.morphologyEx(np.ascontiguousarray(marked, np.uint8), cv2.MORPH_OPEN, thicker)
    along = np.ones((1, length | 1), np.uint8)
    return thick > cv2.morphologyEx(thick, cv2.MORPH_OPEN, along, borderValue=(0,))


def _around_ticks(marked: Array, ruled: Array, height: float) -> Array:
    """Bands over the teeth of combs: equal uprights, evenly spaced, that stand on a line."""
    bands = np.zeros(marked.shape, np.uint8)
    if not (ruled.any() and np.isfinite(height)):
        return bands
    free = (marked & ~ruled).astype(np.uint8)
    uprights = _runs(free.T.copy(), max(SHORTEST_BORDER, round(0.3 * height))).T & free
    boxes = cv2.connectedComponentsWithStats(np.ascontiguousarray(uprights))[2][1:, :4]
    boxes = boxes[boxes[:, 2] <= stroke_width(ruled) + 3]
    standing = [
        ruled[top + tall : top + tall + 3, left : left + wide].any()
        for left, top, wide, tall in boxes
    ]
    boxes = boxes[np.array(standing, bool)]
    for box in boxes:
        alike = boxes[np.abs(boxes[:, [1, 3]] - box[[1, 3]]).max(axis=1) <= 2]
        steps = np.diff(np.sort(alike[:, 0]))
        even = steps[np.abs(steps - np.median(steps)) <= 2] if len(steps) else steps
        if len(even) >= FEWEST_CELLS and even.min() > 0.7 * height:
            left, top, wide, tall = box.tolist()
            cv2.rectangle(bands, (left - 2, top - 2), (left + wide + 1, top + tall + 3), (1,), -1)
    return bands


def _boxes_in(marked: Array) -> list[Box]:
    """The insides of rectangles."""
    pixels, boxes = marked.astype(np.uint8), []
    straight = (_runs(pixels, SHORTEST_BORDER) | _runs(pixels.T.copy(), SHORTEST_BORDER).T) & pixels
    outlines, family = cv2.findContours(straight, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for number, outline in enumerate(outlines):
        left, top, width, height = cv2.boundingRect(outline)
        hole = family[0, number, 3] >= 0 and min(width, height) >= SHORTEST_BORDER
        if hole and cv2.contourArea(cv2.convexHull(outline)) > SQUARENESS * (width - 1) * (
            height - 1
        ):
            boxes.append((left, top, width, height))
    return boxes


def _bands_around(boxes: list[Box], shape: tuple[int, ...]) -> tuple[Array, Array]:
    """Along the boxes' level sides, and along their upright sides."""
    level, upright = np.zeros(shape, np.uint8), np.zeros(shape, np.uint8)
    for left, top, width, height in boxes:
        reach, right, bottom = 4 + min(width, height) // 12, left + width, top + height
        for y, inward, outward in ((top, 2, -reach), (bottom, -3, reach)):
            cv2.rectangle(level, (left - reach, y + inward), (right + reach, y + outward), (1,), -1)
        for x, inward, outward in ((left, 2, -reach), (right, -3, reach)):
            cv2.rectangle(
                upright, (x + inward, top - reach), (x + outward, bottom + reach), (1,), -1
            )
    return level, upright
