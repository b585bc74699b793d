"""Searching a picture for its annotations, in every ink."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.metallography.annotations import Annotations, ScaleBar
from sparsegui.analysis.metallography.marks.bars import SHORTEST, Bar, bars_in
from sparsegui.analysis.metallography.marks.inks import (
    FAINTEST,
    Ink,
    around,
    inks_of,
    near_edge,
    overlap,
    widened,
)
from sparsegui.analysis.metallography.marks.lettering import (
    PrintLikeness,
    caption_of,
    labels_in,
    with_margin,
)
from sparsegui.analysis.metallography.marks.plates import bar_on, has_text, plates_in, print_on
from sparsegui.arrays import Array, Box, window_of
from sparsegui.imaging.filters import shrink

MOST_PIXELS = 6_500_000  # a larger picture is reduced
SMALLEST_SIDE = 96  # pixels: a smaller picture has no room for print
MARGIN = 0.2  # of the picture: a bar lies this near to an edge
BAR_LENGTHS = (0.025, 0.7)  # of the picture's width
PURE, VIVID = 246, 190  # the strength of a bar that needs neither text nor ticks
# Set on bars drawn over real micrographs, against the straightest features of those micrographs.
CRISP, LONG = 0.14, 45
NOISELESS = 0.08  # the share of neighbours that differ, in a drawing or a mask
RIM = 3  # pixels around a box, for its outline and the ringing of JPEG


@dataclass(frozen=True)
class _Mark:
    box: Box
    bar: Bar | None = None
    upright: bool = False


def find_annotations(levels: Array, tints: Array | None, field: slice) -> Annotations:
    """Find the scale bar and labels in an image, whose rows outside the `field` are a data bar."""
    factor = int(np.ceil(np.sqrt(levels.size / MOST_PIXELS)))

    def rows_of(rows: slice) -> tuple[Array, Array | None]:
        return shrink(levels[rows], factor), None if tints is None else shrink(tints[rows], factor)

    def placed(box: Box, top: int) -> Box:
        left, down, width, height = (each * factor for each in box)
        return widened((left, down + top, width, height), 0, 0, levels.shape)

    marks = _marks_in(*rows_of(field)) if min(levels[field].shape) >= SMALLEST_SIDE else []
    bars = [(each, field.start) for each in marks if each.bar]
    for strip in (slice(0, field.start), slice(field.stop, len(levels))):
        if strip.stop - strip.start > 4 * factor and (bar := bar_on(print_on(*rows_of(strip)))):
            bars.append((_Mark(bar.box, bar), strip.start))
    found = []
    for mark, top in bars:
        assert mark.bar
        ends = np.array([[mark.bar.start, mark.bar.y], [mark.bar.end, mark.bar.y]]) * factor
        start, end = ((ends[:, ::-1] if mark.upright else ends) + np.array([0, top])).tolist()
        found.append(ScaleBar(tuple(start), tuple(end), placed(mark.box, top)))
    boxes = tuple(placed(each.box, field.start) for each in marks)
    return Annotations(boxes, max(found, key=lambda each: each.length, default=None))


def _marks_in(levels: Array, tints: Array | None) -> list[_Mark]:
    inks = inks_of(levels, tints)
    sample = inks[0].strength[:: max(1, len(levels) // 64)]
    grey = (sample > 0) & (sample < 255)
    noiseless = bool(np.mean((np.diff(sample) != 0) & grey[:, 1:]) < NOISELESS)
    inks = [each for each in inks if not each.is_ground]
    plain = [each for each in inks if not each.coloured]
    marks = [each for ink in plain for each in _plates(ink, levels, tints, noiseless)]
    bare = [each for ink in inks for each in _bare_bars(ink, marks, noiseless)]
    marks += _gathered(bare)
    for ink in inks:
        marks += _apart(marks, map(_Mark, labels_in(ink, noiseless)))
    return marks


def _apart(known: list[_Mark], marks: Iterator[_Mark]) -> list[_Mark]:
    """Those that add something."""
    fresh: list[_Mark] = []
    for mark in marks:
        left, top, width, height = mark.box
        middle = left + width // 2, top + height // 2, 1, 1
        if not any(overlap(middle, each.box) for each in known + fresh):
            fresh.append(mark)
    return fresh


def _gathered(marks: list[_Mark]) -> list[_Mark]:
    """One mark for those that overlap: a bar seen in two inks, its two sides, or a frame."""
    gathered = []
    while marks:
        box = max(marks, key=lambda each: each.box[2] * each.box[3]).box
        group = [each for each in marks if overlap(each.box, box)]
        marks = [each for each in marks if each not in group]
        bars = [each.bar for each in group if each.bar]
        frames = [one for one in bars if any(one.frames(other) for other in bars)]
        best = max(
            (each for each in bars if each not in frames),
            key=lambda each: each.box[2] * (1.1 if all(each.ticks) else 1) * (1 - each.waver / 9),
        )
        gathered.append(_Mark(around([each.box for each in group]), best))
    return gathered


def _plates(ink: Ink, levels: Array, tints: Array | None, noiseless: bool) -> Iterator[_Mark]:
    for box in plates_in(ink):
        window = window_of(box)
        strength = print_on(levels[window], None if tints is None else tints[window])
        upright = box[3] > 1.5 * box[2]
        strength = np.ascontiguousarray(strength.T) if upright else strength
        bar = bar_on(strength)
        if has_text(strength) or (bar and not noiseless):
            corner = (box[1], box[0]) if upright else box[:2]
            rim = RIM + min(box[2:]) / 40
            yield _Mark(widened(box, rim, rim, levels.shape), bar and bar.moved(*corner), upright)


def _bare_bars(ink: Ink, plates: list[_Mark], noiseless: bool) -> Iterator[_Mark]:
    shape = ink.strength.shape
    least, most = (each * shape[1] for each in BAR_LENGTHS)
    faintest = FAINTEST * (0.6 if ink.coloured else 1)
    for bar in bars_in(ink.strength, faintest, max(SHORTEST + 6, round(least))):
        if bar.length > most or bar.waver > 2 * CRISP or not near_edge(bar.box, shape, MARGIN):
            continue
        if any(overlap(bar.box, each.box) for each in plates):
            continue
        caption = caption_of(bar.box, ink, bar.strength)
        if _is_drawn(bar, caption, ink, noiseless):
            boxes = [widened(bar.box, RIM, RIM, shape)]
            boxes += [with_margin(caption.box, shape)] if caption else []
            yield _Mark(around(boxes), bar)


def _is_drawn(bar: Bar, caption: PrintLikeness | None, ink: Ink, noiseless: bool) -> bool:
    """A twin or a stringer may be as straight as a bar, so it takes another sign too."""
    captioned = caption is not None and caption.aligned >= 3
    if caption and captioned and caption.clutter < 1:
        return True
    blur = max(bar.waver, bar.halo)
    if noiseless or blur > (CRISP if bar.length > LONG else CRISP / 3):
        return False
    pure = bar.strength >= (VIVID if ink.coloured else PURE)
    ticked = all(bar.ticks) and bar.box[3] >= bar.thickness + 2
    if ticked and (captioned or (bar.length > LONG and bar.strength >= ink.threshold)):
        return True
    return pure and bar.thickness >= (2 if bar.length > 2 * LONG else 3)
