"""Gathering a sheet's marks into lines of writing."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial import KDTree

from sparsegui.analysis.digits.glyphs import stroke_width
from sparsegui.analysis.digits.page.ink import marks_in
from sparsegui.arrays import Array
from sparsegui.imaging.filters import zoomed

HEIGHT = 36  # pixels: each line is brought to digits so high
LOWEST = (9, 20)  # pixels: writing is read from 0.3 of the usual height, but within these
TALL = 0.6  # of the usual height: marks from which lines are built
GIANT = 6.0
SLANTS = np.arange(-0.4, 0.81, 0.1)


@dataclass(frozen=True)
class Line:
    """`ink` is upright, with digits about HEIGHT high. `to_sheet` takes its pixels back."""

    ink: Array
    to_sheet: Array


def find_lines(ink: Array, height: float) -> list[Line]:
    """From top to bottom. Writing much smaller than `height` forms lines of its own."""
    owners, boxes = marks_in(ink > 0)
    boxes = boxes.astype(float)
    free = (np.arange(len(boxes)) > 0) & (boxes[:, 3] < GIANT * height)
    level = boxes.copy()  # as they would lie if the writing did not climb
    level[:, 1] -= _slope(boxes[free & (boxes[:, 3] >= TALL * height)]) * boxes[:, 0]
    groups: list[tuple[float, Array, Array]] = []
    smallest = float(np.clip(0.3 * height, *LOWEST))
    while height >= smallest:
        tall = np.flatnonzero(free & (boxes[:, 3] >= max(TALL * height, smallest)))
        free[tall] = False
        for chain in _chains(level, tall):
            joining = np.flatnonzero(free)
            joining = joining[_beside(level[chain], level[joining])]
            free[joining] = False
            groups.append(
                (float(np.median(_middles(level[chain]))), chain, np.append(chain, joining))
            )
        height *= TALL
    return [
        _cut_out(ink, owners, boxes, chain, members)
        for _, chain, members in sorted(groups, key=lambda group: group[0])
    ]


def _middles(boxes: Array) -> Array:
    return boxes[:, 1] + boxes[:, 3] / 2


def _slope(boxes: Array) -> float:
    """Between neighbouring marks. The page was levelled by its edges and rules, if it has any."""
    if len(boxes) < 12:
        return 0
    centres = boxes[:, :2] + boxes[:, 2:] / 2
    steps = (centres[KDTree(centres).query(centres, 5)[1]] - centres[:, None]).reshape(-1, 2)
    steps = steps[np.abs(steps[:, 1]) < 0.35 * steps[:, 0]]
    return float(np.median(steps[:, 1] / steps[:, 0])) if len(steps) > 8 else 0


def _chains(boxes: Array, tall: Array) -> list[Array]:
    """From left to right, each mark joins the line whose last few marks it is most level with."""
    chains: list[list[int]] = []
    ends = np.zeros((0, 2))  # each chain's middle and height there
    for mark in tall[np.argsort(boxes[tall, 0])]:
        middle, height = boxes[mark, 1] + boxes[mark, 3] / 2, boxes[mark, 3]
        misses = np.abs(ends[:, 0] - middle) / np.maximum(ends[:, 1], height)
        misses += np.abs(np.log(ends[:, 1] / height)) > 1
        if not len(misses) or misses.min() > 0.55:
            chains.append([])
            ends, misses = np.vstack([ends, [0, 0]]), np.append(misses, 0)
        chain = chains[misses.argmin()]
        chain.append(mark)
        ends[misses.argmin()] = _middles(boxes[chain[-3:]]).mean(), boxes[chain[-3:], 3].mean()
    return [np.array(chain) for chain in chains]


def _beside(line: Array, others: Array) -> Array:
    """Which of the smaller marks lie within the line, judged by its nearest tall one."""
    height = np.median(line[:, 3])
    gaps = np.maximum(
        line[:, 0] - others[:, None, 0] - others[:, None, 2],
        others[:, None, 0] - line[:, 0] - line[:, 2],
    )
    below = _middles(others) - _middles(line)[gaps.argmin(axis=1)]
    near = (gaps.min(axis=1) < 2.5 * height) | (others[:, 3] > 0.4 * height)
    return near & (-0.75 * height < below) & (below < 0.85 * height)


def _cut_out(ink: Array, owners: Array, boxes: Array, chain: Array, members: Array) -> Line:
    left, top = boxes[members, :2].min(axis=0).astype(int)
    right, bottom = (boxes[members, :2] + boxes[members, 2:]).max(axis=0).astype(int)
    own = np.zeros(len(boxes), bool)
    own[members] = True
    window = np.s_[top:bottom, left:right]
    line = straightened(ink[window] * own[owners[window]], float(np.quantile(boxes[chain, 3], 0.6)))
    return Line(line.ink, np.array([[1, 0, left], [0, 1, top], [0, 0, 1]]) @ line.to_sheet)


def straightened(ink: Array, height: float) -> Line:
    """To size, and sheared so that the writing stands upright."""
    zoom, margin = HEIGHT / height, 0
    if (missing := 1.6 / zoom - stroke_width(ink > 0)) > 1:  # or thin strokes would break up
        margin = round(missing / 2)
        ink = cv2.dilate(np.pad(ink, margin), np.ones((2 * margin + 1,) * 2, np.uint8))
    ink, unscaled = zoomed(ink, zoom)
    unscaled[:2, 2] -= margin
    slant = _slant(ink)
    shear = np.array([[1, slant, 1 + max(0, -slant) * len(ink)], [0, 1, 1], [0, 0, 1]])
    size = [ink.shape[1] + 2 + int(np.ceil(abs(slant) * len(ink))), len(ink) + 2]
    return Line(cv2.warpAffine(ink, shear[:2], size), unscaled @ np.linalg.inv(shear))


def _slant(ink: Array) -> float:
    rows, columns = np.nonzero(ink > 0.3)

    def sharpness(slant: float) -> float:
        places = np.rint(columns + slant * rows + len(ink)).astype(int)
        return float(np.sum(np.convolve(np.bincount(places, minlength=1), [1, 2, 1]) ** 2)) * (
            1 - 0.1 * abs(slant)
        )

    return float(max(SLANTS, key=sharpness))
