"""Level bars: lines of one ink that are dead straight, and end abruptly or in ticks."""

from dataclasses import dataclass, replace
from itertools import combinations

import cv2
import numpy as np

from sparsegui.analysis.metallography.marks.inks import around, patches_in
from sparsegui.arrays import Array, Box

SHORTEST = 14  # pixels
CONTRAST = 36  # in strength, against what lies beside the bar
MOST_TRIED = 12
SLANT = 0.35  # pixels that a drawn line seems to rise, by the ground that shows through its edges
UNEVEN = 0.13  # of its contrast: how much a drawn line's strength varies along it
FEWEST_TICKS = 5  # of a scale without a line


@dataclass(frozen=True)
class Bar:
    """It runs from `start` to `end` at height `y`, counted from the picture's corner.

    `waver` is how much its outermost rows vary along it, and `halo` how much of its strength is
    left two pixels outside, each as a share of its contrast.
    """

    start: float
    end: float
    y: float
    thickness: int
    strength: float
    ticks: tuple[bool, bool]
    box: Box
    waver: float = 0
    halo: float = 0
    marks: tuple[float, float] = (0, 0)  # its ends, if even a lone tick is believed

    @property
    def length(self) -> float:
        return self.end - self.start

    def frames(self, other: "Bar") -> bool:
        """Whether this is only a side of a rectangle that is drawn around the other."""
        within = self.start + 2 < other.start and other.end < self.end - 2
        roomy = self.box[3] > other.box[3] + 2 * self.thickness + 10
        return within and roomy and self.box[1] < other.y < self.box[1] + self.box[3]

    def moved(self, across: int, down: int) -> "Bar":
        box = self.box[0] + across, self.box[1] + down, *self.box[2:]
        start, end = self.start + across, self.end + across
        return replace(self, start=start, end=end, y=self.y + down, box=box)


def bars_in(strength: Array, faintest: float, shortest: int = SHORTEST) -> list[Bar]:
    """The longest first."""
    height, width = strength.shape
    stride, thickest = max(1, shortest // 4), max(16, min(height, width) // 25) | 1
    runs = cv2.erode(strength, np.ones((1, shortest - stride), np.uint8))[:, ::stride]
    if runs.max() < faintest:
        return []
    raised = cv2.morphologyEx(runs, cv2.MORPH_TOPHAT, np.ones((thickest, 1), np.uint8))
    boxes = patches_in((raised >= CONTRAST) & (runs >= faintest)).tolist()
    seeds = []
    for left, top, columns, rows in boxes:
        block = runs[top : top + rows, left + columns // 2]
        merit = (int(block.max()) - faintest + 1) * (columns + 2)
        seeds.append((merit, (left + columns // 2) * stride, top + int(block.argmax())))
    found = (_bar_at(strength, x, y, thickest) for _, x, y in sorted(seeds)[-MOST_TRIED:])
    bars = {bar.box: bar for bar in found if bar and bar.length >= shortest}
    return sorted(_joined([*bars.values()]), key=lambda each: -each.length)


def _run(inked: Array, at: int) -> tuple[int, int]:
    """The stretch of true values about `at`."""
    gaps = np.concatenate([[-1], np.flatnonzero(~inked), [len(inked)]])
    after = int(np.searchsorted(gaps, at, "right"))
    return int(gaps[after - 1]) + 1, int(gaps[after])


def _bar_at(strength: Array, x: int, y: int, thickest: int) -> Bar | None:
    first = max(0, y - 3 * thickest)
    band, y = strength[first : y + 3 * thickest], y - first
    left, right = _run(band[y] >= np.median(band[y, max(0, x - 5) : x + 6]) - CONTRAST, x)
    if right - left < SHORTEST - 2:
        return None
    profile = np.median(band[:, left : right : (right - left) // 32 + 1], axis=1)
    ink = float(profile[y])
    ground = max(profile[: y + 1][-thickest:].min(), profile[y:][:thickest].min())
    half = (ink + ground) / 2
    top, bottom = _run(profile > half, y)
    if ink - ground < 0.7 * CONTRAST or top < 2 or bottom >= len(band) - 1:
        return None
    rows = slice(top + 1, bottom - 1) if bottom - top > 3 else slice(y, y + 1)
    along = band[rows].mean(axis=0)
    usual = float(np.median(along[left:right]))
    if along[x] <= half:
        return None
    left, right = _square_ends(along, *_run(along > half, x), usual)
    if right - left < max(SHORTEST - 2, 2.5 * (bottom - top)):
        return None
    inner = slice(left + 2, right - 2)
    if along[inner].std() > UNEVEN * (ink - ground) + 2:
        return None
    if not _is_straight(band[max(0, top - 3) : bottom + 3, inner], ground, ink):
        return None
    ends = (left, 1), (right - 1, -1)
    start, end = (_edge(along, at, way, usual) for at, way in ends)
    first_tick, last_tick = (
        _tick(band, (top, bottom), at, way, (right - left) // 5, ink) for at, way in ends
    )
    if start is None or end is None:
        return None
    waver = band[[top, bottom - 1], inner].std(axis=1).max() / (ink - ground)
    sides = profile[: top - 1][::-1], profile[bottom + 1 :]
    halo = max(abs(each[0] - np.median(each[:6])) for each in sides) / (ink - ground)
    middle, thickness = first + (top + bottom) / 2, bottom - top
    if first_tick and last_tick:
        start, end = first_tick[0], last_tick[0]
        top, bottom = max(first_tick[1], last_tick[1]), min(first_tick[2], last_tick[2])
    box = left, first + top, right - left, bottom - top
    ticks = bool(first_tick), bool(last_tick)
    marks = first_tick[0] if first_tick else start, last_tick[0] if last_tick else end
    return Bar(start, end, middle, thickness, ink, ticks, box, waver, halo, marks)


def _square_ends(along: Array, left: int, right: int, ink: float) -> tuple[int, int]:
    """Without the picture's own features that touch an end, and are not quite as strong."""
    off = np.abs(along[left:right] - ink)
    pure = np.flatnonzero(off <= max(12, 4 * np.quantile(off, 0.4))) + left
    return max(left, int(pure[0]) - 1), min(right, int(pure[-1]) + 2)


def _is_straight(strip: Array, ground: float, ink: float) -> bool:
    """Whether each third of the line lies at the same height, and is as thick."""
    thirds = np.array([np.median(each, axis=1) for each in np.array_split(strip, 3, axis=1)])
    above = np.arange(len(strip)) < len(strip) / 2
    floor = np.where(above, thirds[:, :1], thirds[:, -1:])
    floor = np.maximum(floor, ground)
    cover = ((thirds - floor) / np.maximum(ink - floor, 1) - 0.25).clip(0, 0.6) / 0.6
    thicknesses = cover.sum(axis=1)
    heights = cover @ np.arange(cover.shape[1]) / np.maximum(thicknesses, 1e-6)
    return bool(np.ptp(heights) < SLANT and np.ptp(thicknesses) < 2.5 * SLANT)


def _edge(along: Array, at: int, way: int, ink: float) -> float | None:
    """Where the line ends, if it does so abruptly. `way` leads from `at` into the line."""
    if not 2 <= at < len(along) - 2:
        return None
    ground = min(along[at - way], along[at - 2 * way])
    if ink - ground < CONTRAST / 3:
        return None
    cover = ((along[[at - way, at, at + way]] - ground) / (ink - ground)).clip(0, 1)
    return float(at + 0.5 + way * (1.5 - cover.sum()))


def _tick(
    band: Array, rows: tuple[int, int], at: int, way: int, widest: int, ink: float
) -> tuple[float, int, int] | None:
    """The middle, top and bottom of a stroke across the line's end."""
    top, bottom = rows
    count = min(widest, 2 * (bottom - top) + 4) + 3
    columns = (at + way * np.arange(-3, count)).clip(0, band.shape[1] - 1)
    above, below = band[max(0, top - 3) : top][::-1, columns], band[bottom : bottom + 3, columns]
    # A line of a pixel or two may have ticks as thin, which resizing has made faint.
    least = 0.45 if bottom - top < 3 else 0.75
    sides = above, below, np.array([above[0], below[0]]), above[:2], below[:2]
    best, strongest = None, 0.0
    for beside in sides:
        profile = beside.min(axis=0).astype(float)
        ground = np.sort(profile)[1]
        peak = int(profile[1 : max(6, count // 2)].argmax()) + 1
        if profile[peak] < ground + max(CONTRAST / 2, least * (ink - ground)):
            continue
        level = (profile[peak] + ground) / 2
        start, stop = _run(profile > level, peak)
        if stop - start > bottom - top + 2:  # something of the picture's own may touch it
            start, stop = _run(profile > max(level, profile[peak] - CONTRAST), peak)
        if 0 < start <= 4 and stop < len(columns) and profile[peak] > strongest + 10:
            near = slice(start - 1, stop + 1)
            weights = (profile[near] - profile[[start - 1, stop]].max()).clip(0)
            middle = np.average(columns[near], weights=weights) + 0.5
            best, strongest = (float(middle), columns[peak], level), profile[peak]
    if not best:
        return None
    return best[0], *_run(band[:, best[1]] > best[2], (top + bottom) // 2)


def _joined(bars: list[Bar]) -> list[Bar]:
    """The two halves of a bar that has its text in the middle become one."""
    for one, other in combinations(sorted(bars, key=lambda each: each.start), 2):
        level = abs(one.y - other.y) < 0.6 and abs(one.thickness - other.thickness) <= 1
        alike = abs(one.length - other.length) < 0.25 * one.length
        if level and alike and 0 < other.start - one.end < 2 * one.length and not one.ticks[1]:
            ticks, box = (one.ticks[0], other.ticks[1]), around([one.box, other.box])
            rest = [each for each in bars if each not in (one, other)]
            start, end = (one.marks[0], other.marks[1]) if all(ticks) else (one.start, other.end)
            return [replace(one, start=start, end=end, ticks=ticks, box=box), *rest]
    return bars


def row_of_ticks(mask: Array) -> Bar | None:
    """A scale that is only evenly spaced ticks or dots, on a plain ground."""
    boxes = patches_in(mask)
    boxes = boxes[boxes[:, 2] <= boxes[:, 3] + 1]
    bottoms = boxes[:, 1] + boxes[:, 3]
    for bottom in np.flatnonzero(np.bincount(bottoms) >= FEWEST_TICKS):
        row = boxes[bottoms == bottom]
        row = row[np.argsort(row[:, 0])]
        middles = row[:, 0] + row[:, 2] / 2
        gaps = np.diff(middles)
        even = np.abs(gaps - np.median(gaps)) <= 1.1
        first, last = _run(even, int(np.abs(gaps - np.median(gaps)).argmin()))
        ticks = row[first : last + 1]
        if len(ticks) >= FEWEST_TICKS and np.median(gaps) > 2.5 * ticks[:, 2].max():
            box = around(ticks)
            return Bar(
                middles[first], middles[last], bottom - box[3] / 2, 1, 255, (True, True), box
            )
    return None
