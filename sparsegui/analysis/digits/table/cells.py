"""From entries in their rows and columns to cells: read, cut into digits, and coded."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

import numpy as np

from sparsegui.analysis.digits.model import SIDE
from sparsegui.analysis.digits.page.cutting import cut_out
from sparsegui.analysis.digits.page.entries import NUMBERS, Entry, EntryKind, corners_of
from sparsegui.analysis.digits.page.line_reader import Guesses
from sparsegui.analysis.digits.page.outputs import WORD
from sparsegui.analysis.digits.page.upright import UprightPage
from sparsegui.analysis.digits.table.checking import UNREAD, UNSURE, likeliest_number, settled
from sparsegui.analysis.digits.table.formats import Texts, in_column, may_be_several, tidied
from sparsegui.analysis.digits.table.grid import (
    DASH,
    Cell,
    Corners,
    Digit,
    Grid,
    box_around,
    figures_of,
)
from sparsegui.analysis.digits.table.layout import Layout
from sparsegui.analysis.digits.table.opinion import Opinion
from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import apply
from sparsegui.progress import Progress, span

if TYPE_CHECKING:  # it is slow to import, and is made ready while the page is searched
    from sparsegui.analysis.digits.classifier import DigitClassifier

FOUND = 0.75  # the sureness of an entry that needs no flag
KEPT_GUESSES, LEAST_GUESS = 12, 1e-5
SPACE, BESIDE_GAPS = 1.0, 2.5  # a space is so many digit heights, and so many usual gaps
LEFT_OVER, PARTED = "Some of its ink was not read.", "It may be more than one number."
CUT_OFF = "The picture's edge may cut it off."
EDGE = 0.3  # digit heights
OVERRULED = "The model's examples read it otherwise than the page reader does."


@dataclass(frozen=True)
class Readers:
    """`classifier` may keep its caller waiting. The first `own` of its examples are the user's."""

    classifier: Callable[[], DigitClassifier]
    own: int = 0
    separators: bool = True


@dataclass(frozen=True)
class _Cut:
    """`boxes` and `glyphs` are those of the digits, and `gaps` lie before them."""

    texts: Texts
    boxes: Array
    glyphs: list[Array]
    gaps: Array
    left_over: bool


def grids_of(
    page: UprightPage, layouts: Sequence[Layout], readers: Readers, progress: Progress
) -> list[Grid]:
    entries = [
        at for each in layouts for row in each.rows for at in row if at and at.kind in NUMBERS
    ]
    guesses = page.reader.read(entries, span(progress, 0, 0.7))
    cuts = {}
    for layout in layouts:
        for column, format in zip(zip(*layout.rows, strict=True), layout.formats, strict=True):
            progress(0.7, "Reading")
            written = [at for at in column if at in guesses]
            texts = [tidied(guesses[at].texts) for at in written]
            for at, own, likely in zip(written, texts, in_column(texts, format), strict=True):
                cuts[at] = _cut(page, at, guesses[at], own, likeliest_number(likely))
    cells = dict(zip(cuts, _coded(page, cuts, readers, span(progress, 0.8, 1)), strict=True))

    def cell(entry: Entry | None) -> Cell:
        return cells.get(entry) or _unwritten(page, entry) if entry else Cell()

    return [
        settled(Grid(tuple(tuple(map(cell, row)) for row in each.rows), each.formats))
        for each in layouts
    ]


def _cut(page: UprightPage, entry: Entry, guesses: Guesses, texts: Texts, text: str) -> _Cut:
    alike = [at for at in guesses.boxes if text and figures_of(at) == figures_of(text)]
    if not alike:
        return _Cut(texts, np.zeros((0, 4)), [], np.zeros(0), False)
    symbols = max(alike, key=lambda at: guesses.texts[at])
    boxes, digits = guesses.boxes[symbols], np.array([each.isdigit() for each in symbols])
    glyphs, left_over = cut_out(page, entry, boxes, digits)
    widest = np.maximum.reduceat(
        np.append(0, boxes[1:, 0] - boxes[:-1, 2])[: np.flatnonzero(digits)[-1] + 1],
        np.append(0, np.flatnonzero(digits)[:-1] + 1),
    )
    return _Cut(texts, boxes[digits], glyphs, widest, left_over)


def _coded(
    page: UprightPage, cuts: dict[Entry, _Cut], readers: Readers, progress: Progress
) -> list[Cell]:
    glyphs = np.array([at for cut in cuts.values() for at in cut.glyphs], np.uint8).reshape(
        -1, SIDE, SIDE
    )
    classifier = readers.classifier()
    found, own = classifier.classify_with_own(glyphs, readers.own, progress)
    cells, start = [], 0
    for entry, cut in cuts.items():
        part = slice(start, start := start + len(cut.glyphs))
        texts = Opinion(found.residuals[part], own[part]).weighed(
            cut.texts, classifier.method != "best"
        )
        digits = _digits(page, entry, cut, found.doubts[part])
        before, after = (max(each, key=each.__getitem__) for each in (cut.texts, texts))
        doubts = {
            UNSURE: entry.sureness < FOUND,
            LEFT_OVER: cut.left_over,
            PARTED: any(each.spaced for each in digits) or may_be_several(after),
            CUT_OFF: len(cuts) > 1 and _meets_the_edge(page, entry),
            OVERRULED: cut.texts[before] > 10 * cut.texts.get(after, 0),
        }
        warning = next((reason for reason, holds in doubts.items() if holds), "")
        kept = _kept(texts if readers.separators else _bare(texts))
        cells.append(Cell("", _corners(page, entry), digits, kept, warning))
    return cells


def _meets_the_edge(page: UprightPage, entry: Entry) -> bool:
    reach = entry.width / entry.height / 2 + EDGE
    ends = apply(entry.to_page, np.array([[-reach, 0], [reach, 0], [0, -0.4], [0, 0.4]]))
    columns, rows = np.rint(ends).astype(int).T + 1
    return not page.inside[
        rows.clip(0, len(page.inside) - 1), columns.clip(0, page.inside.shape[1] - 1)
    ].all()


def _digits(page: UprightPage, entry: Entry, cut: _Cut, doubts: Array) -> tuple[Digit, ...]:
    usual = np.quantile(cut.gaps[1:], 0.3) if len(cut.gaps) > 1 else 0
    spaced = (cut.gaps > max(SPACE, BESIDE_GAPS * usual)).tolist()
    to_image = page.to_image @ entry.to_page
    boxes = [box_around(apply(to_image, corners_of(each)) + 0.5) for each in cut.boxes]
    return tuple(
        Digit("", "", *each)
        for each in zip(boxes, spaced, cut.glyphs, doubts.tolist(), strict=True)
    )


def _bare(texts: Texts) -> Texts:
    bare: defaultdict[str, float] = defaultdict(float)
    for text, share in texts.items():
        bare[re.sub("[-+.,]", "", text)] += share
    return bare


def _kept(texts: Texts) -> tuple[tuple[str, float], ...]:
    likeliest = sorted(texts.items(), key=lambda each: -each[1])[:KEPT_GUESSES]
    return tuple((at, round(p, 6)) for at, p in likeliest if p > LEAST_GUESS) or ((WORD, 1.0),)


def _unwritten(page: UprightPage, entry: Entry) -> Cell:
    doubt = UNREAD if entry.kind == EntryKind.SCRIBBLE else ""
    return Cell(DASH if entry.kind == EntryKind.DASH else "", _corners(page, entry), doubt=doubt)


def _corners(page: UprightPage, entry: Entry) -> Corners:
    corners = apply(page.to_image @ entry.to_page, corners_of(entry.outline)) + 0.5
    return cast(Corners, tuple(map(tuple, corners.round(1).tolist())))
