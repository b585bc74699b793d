"""From a parsed line to its digits and separators, placed on the image."""

from dataclasses import dataclass, replace

import numpy as np

from sparsegui.arrays import Array, Box
from sparsegui.digits.classifier import DigitClassifier
from sparsegui.digits.page.judge import MARK
from sparsegui.digits.page.lines import HEIGHT, Line
from sparsegui.digits.page.parsing import Character
from sparsegui.digits.page.pieces import Pieces
from sparsegui.digits.page.reading import Symbol

COMMA_HEIGHT = 0.24  # in digit heights: a lower separator is a point
WIDEST_SEPARATION = 1.7  # digit heights, between the digits of one number
SMALLEST_POINT = 0.55  # of the pen's width: less is a speck
# A digit is flagged too if another cut reads nearly as well, or the judge doubts that it is one.
CLOSE_RIVAL, UNSURE_JUDGE = 0.15, 0.5
DOUBTFUL = 0.85  # stricter than for a digit alone, since the cuts may have spoiled it


@dataclass(frozen=True)
class ParsedLine:
    line: Line
    pieces: Pieces
    characters: list[Character]
    numbers: list[list[Character]]
    roughness: float

    def pixels_of(self, character: Character) -> Array:
        owners = self.pieces.owners
        return (character.candidate.start <= owners) & (owners < character.candidate.stop)

    def area_of(self, word: list[Character]) -> float:
        """In the sheet's pixels."""
        pixels = sum(np.count_nonzero(self.pixels_of(each)) for each in word)
        return float(pixels * abs(np.linalg.det(self.line.to_sheet)))


def symbols_of(
    parsed: ParsedLine, sheet_to_image: Array, namer: DigitClassifier, separators: bool
) -> list[Symbol]:
    pieces, to_image, symbols = parsed.pieces, sheet_to_image @ parsed.line.to_sheet, list[Symbol]()
    marks = pieces.dots + [
        each.candidate.box for each in parsed.characters if _is_separator(each, pieces)
    ]
    marks = [box for box in marks if separators and max(box[2:]) > SMALLEST_POINT * pieces.pen]
    before: Box | None = None
    for word in parsed.numbers:
        named = namer.classify(np.array([each.candidate.glyph for each in word]))
        for place, each in enumerate(word):
            box = each.candidate.box
            near = (
                before
                if before and box[0] - before[0] - before[2] < WIDEST_SEPARATION * HEIGHT
                else None
            )
            between = _separator(marks, near, box, to_image)
            spaced = place == 0 and bool(symbols) and not (between and near)
            before, text = box, str(named.labels[place])
            unsure = each.rivalry > CLOSE_RIVAL or each.sureness < UNSURE_JUDGE
            rows, columns = np.nonzero(parsed.pixels_of(each))
            unsure |= text == "1" and _may_be_a_slash(columns, rows, word)
            digit = Symbol(
                text,
                text,
                _bounds(columns, rows, to_image),
                spaced=spaced and not between,
                glyph=each.candidate.glyph,
                doubt=float(named.doubts[place]),
                flagged=bool(named.doubts[place] >= DOUBTFUL or unsure),
            )
            symbols += [*(replace(sign, spaced=spaced) for sign in between), digit]
    return symbols


def _is_separator(character: Character, pieces: Pieces) -> bool:
    left, top, width, _ = character.candidate.box
    return character.kind == MARK and width < 0.5 * HEIGHT and top > pieces.middle_at(left) - 2


def _may_be_a_slash(columns: Array, rows: Array, word: list[Character]) -> bool:
    """Or a bracket: a bare stroke that is taller than its neighbours, or leans more."""
    lean, offset = np.polyfit(rows, columns, 1)
    bare = np.std(columns - lean * rows - offset) < 0.09 * HEIGHT
    usual = np.median([each.candidate.box[3] for each in word])
    return bool(bare and len(word) > 2 and (abs(lean) > 0.28 or np.ptp(rows) > 1.15 * usual))


def _separator(marks: list[Box], before: Box | None, after: Box, to_image: Array) -> list[Symbol]:
    """Between two digits, or just before the first, as in ".75"."""
    low = before[0] + 0.7 * before[2] if before else after[0] - 0.5 * HEIGHT
    if not (
        between := [box for box in marks if low < box[0] + box[2] / 2 < after[0] + 0.3 * after[2]]
    ):
        return []
    left, top, width, height = max(between, key=lambda box: box[2] * box[3])
    text = "," if height > COMMA_HEIGHT * HEIGHT and height > 1.3 * width else "."
    columns, rows = np.meshgrid([left, left + width - 1], [top, top + height - 1])
    return [Symbol(text, text, _bounds(columns.ravel(), rows.ravel(), to_image))]


def _bounds(columns: Array, rows: Array, to_image: Array) -> Box:
    points = (to_image @ [columns, rows, np.ones(len(rows))])[:2]
    half = np.abs(to_image[:2, :2]).sum(axis=1) / 2  # of a pixel of the line
    low, high = np.rint(points.min(axis=1) + 0.5 - half), np.rint(points.max(axis=1) + 0.5 + half)
    return int(low[0]), int(low[1]), int(max(1, high[0] - low[0])), int(max(1, high[1] - low[1]))
