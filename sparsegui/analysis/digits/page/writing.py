"""Telling handwritten digits from print, stains, and the dark parts of a picture.

The limits were set on cheques and on photographs that have no digits.
"""

from dataclasses import dataclass
from itertools import takewhile

import cv2
import numpy as np

from sparsegui.analysis.digits.page.judge import DIGIT, FOREIGN, MARK
from sparsegui.analysis.digits.page.lines import HEIGHT, Line
from sparsegui.analysis.digits.page.parsing import Character
from sparsegui.analysis.digits.page.sheet import Sheet

USUAL_GAPS = 2.2  # a space is so many times the line's usual gap
WORD_GAPS = (0.9, 2.0)  # but within these, in digit heights
ROUGHEST_PAPER, SMOOTH_PAPER, CLEAN_PAPER = 0.3, 0.12, 0.04
SURROUND = 14  # pixels of the line
MOSTLY_DIGITS = 0.4  # of a page's ink
PLAIN_STROKE = 0.3  # digit heights wide

Word = list[Character]


@dataclass(frozen=True)
class WritingTest:
    """The judge's least mean probability of a digit, and the greatest mean residual."""

    probability: float
    residual: float

    def of(self, characters: Word) -> bool:
        probability, residual = np.mean(
            [(each.sureness, each.residual) for each in characters], axis=0
        )
        return bool(probability > self.probability and residual < self.residual)


PASSABLE, GOOD, PLAIN = WritingTest(0.45, 0.36), WritingTest(0.7, 0.3), WritingTest(0.9, 0.26)


def paper_roughness(sheet: Sheet, line: Line) -> float:
    """How much the ground varies about the writing, over the writing's contrast."""
    ink = np.pad(line.ink, SURROUND)
    to_sheet = line.to_sheet @ np.array([[1, 0, -SURROUND], [0, 1, -SURROUND], [0, 0, 1]])
    how, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, ink.shape[::-1]
    levels = cv2.warpAffine(sheet.levels, to_sheet[:2], size, flags=how, borderValue=(np.nan,))
    distance = cv2.distanceTransform((ink < 0.1).astype(np.uint8), cv2.DIST_L2, 3)
    paper = ((distance > 3) & (distance <= SURROUND) & np.isfinite(levels)).astype(np.float32)
    levels = np.nan_to_num(levels)
    if not paper.any() or not (ink > 0.6).any():
        return np.inf
    local = cv2.blur(levels * paper, (61, 61)) / (cv2.blur(paper, (61, 61)) + 1e-6)
    contrast = np.median((local - levels)[ink > 0.6])
    return float(np.median(np.abs(levels - local)[paper > 0]) / max(contrast, 1e-3))


def numbers_in(characters: list[Character]) -> list[Word]:
    """The words that are digits. Among such, a poor one that is not print is kept, and flagged."""
    full = [
        each
        for each in characters
        if each.kind == DIGIT or (each.kind != MARK and each.candidate.box[3] > 0.45 * HEIGHT)
    ]
    words = [word for word in map(_without_label, _words(full)) if word]
    if full and PASSABLE.of(full):
        return [word for word in words if not _is_print(word)]
    return [word for word in words if (GOOD if len(word) > 2 else PLAIN).of(word)]


def is_written_on(numbers: list[tuple[Word, float, float]]) -> bool:
    """Of a page's numbers, each with its paper's roughness and its share of the page's ink.

    Any picture has a few spots that pass for a digit, and many that pass for a 1.
    """
    share = 0.0
    for word, roughness, own in numbers:
        shaped = sum(each.candidate.box[2] > PLAIN_STROKE * HEIGHT for each in word)
        if shaped and roughness < CLEAN_PAPER and PLAIN.of(word):
            return True
        if shaped > 1 and len(word) > 2 and roughness < SMOOTH_PAPER and GOOD.of(word):
            return True
        smooth, several = roughness < SMOOTH_PAPER, len(word) > 1
        good = GOOD.of(word) and (smooth or len(word) > 2)
        share += own * (good or (smooth and several) or roughness < CLEAN_PAPER)
    return share > MOSTLY_DIGITS


def _words(characters: list[Character]) -> list[Word]:
    boxes = np.array([each.candidate.box for each in characters]).reshape(-1, 4)
    gaps = boxes[1:, 0] - boxes[:-1, 0] - boxes[:-1, 2]
    usual = np.quantile(gaps, 0.4) if len(gaps) > 1 else HEIGHT / 2
    breaks = np.flatnonzero(gaps > np.clip(USUAL_GAPS * usual, *np.multiply(WORD_GAPS, HEIGHT))) + 1
    return [
        [characters[at] for at in word] for word in np.split(np.arange(len(characters)), breaks)
    ]


def _is_print(characters: Word) -> bool:
    return bool(np.mean([each.probabilities[FOREIGN] for each in characters]) > 0.4)


def _without_label(word: Word) -> Word:
    """Less the letters at one end, such as "No" or "kg". With letters at both, it is a word."""
    ends = [list(takewhile(lambda each: not GOOD.of([each]), way)) for way in (word, word[::-1])]
    before, after = (len(end) if len(end) > 1 and _is_print(end) else 0 for end in ends)
    return [] if before and after else word[before : len(word) - after]
