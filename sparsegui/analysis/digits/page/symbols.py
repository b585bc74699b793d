"""From a parsed line to its digits and signs, placed on the image."""

from dataclasses import dataclass, replace

import numpy as np

from sparsegui.analysis.digits.classifier import DigitClassifier
from sparsegui.analysis.digits.page.judge import MARK
from sparsegui.analysis.digits.page.lines import HEIGHT, Line
from sparsegui.analysis.digits.page.parsing import Character
from sparsegui.analysis.digits.page.pieces import Pieces
from sparsegui.analysis.digits.page.reading import Symbol
from sparsegui.arrays import Array, Box

COMMA_HEIGHT = 0.24  # in digit heights: a lower separator is a point
WIDEST_SEPARATION = 1.7  # digit heights, between the digits of one number
WIDEST_HYPHENATION = 0.8  # digit heights, between a dash and a digit that it belongs to
SLASH_LEAN, SLASH_HEIGHT = 0.3, 1.25  # no 1 on the cheques that were tuned on has both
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
    dashes = [
        each.candidate.box for each in parsed.characters if separators and _is_dash(each, pieces)
    ]
    before: Box | None = None
    for word in parsed.numbers:
        named = namer.classify(np.array([each.candidate.glyph for each in word]))
        for place, each in enumerate(word):
            box, text = each.candidate.box, str(named.labels[place])
            near = before if before and _gap(before, box) < WIDEST_SEPARATION * HEIGHT else None
            point = _separator(marks, near, box)
            dash = _dash(dashes, before, point[0][1] if point else box)
            if dash and near and _gap(near, dash[0][1]) > WIDEST_HYPHENATION * HEIGHT:
                near = None
            found = [Symbol(sign, sign, _corners(at, to_image)) for sign, at in dash + point]
            spaced = place == 0 and bool(symbols) and not (found and near)
            rows, columns = np.nonzero(parsed.pixels_of(each))
            bounds, before = _bounds(columns, rows, to_image), box
            doubted = text == "1" and _may_be_a_slash(columns, rows, word)
            if doubted and 0 < place < len(word) - 1 and _is_slash(parsed, word, place):
                found.append(Symbol("/", "/", bounds, flagged=True))
            else:
                doubt = float(named.doubts[place])
                unsure = each.rivalry > CLOSE_RIVAL or each.sureness < UNSURE_JUDGE
                flagged = bool(doubt >= DOUBTFUL or unsure or doubted)
                found.append(
                    Symbol(text, text, bounds, False, each.candidate.glyph, doubt, flagged)
                )
            symbols += [replace(found[0], spaced=spaced), *found[1:]]
    return symbols


def _gap(before: Box, after: Box) -> int:
    return after[0] - before[0] - before[2]


def _is_dash(character: Character, pieces: Pieces) -> bool:
    left, top, width, height = character.candidate.box
    level = abs(top + height / 2 - pieces.middle_at(left)) < 0.25 * HEIGHT
    return character.kind == MARK and level and max(0.3 * HEIGHT, 2 * height) < width < 1.2 * HEIGHT


def _dash(dashes: list[Box], before: Box | None, after: Box) -> list[tuple[str, Box]]:
    """Just before `after`, and clear of both neighbours: one that touches is a stray stroke."""
    return [
        ("-", box)
        for box in dashes
        if 0 < _gap(box, after) < WIDEST_HYPHENATION * HEIGHT
        and (not before or _gap(before, box) > 0)
    ][-1:]


def _is_separator(character: Character, pieces: Pieces) -> bool:
    left, top, width, _ = character.candidate.box
    return character.kind == MARK and width < 0.5 * HEIGHT and top > pieces.middle_at(left) - 2


def _may_be_a_slash(columns: Array, rows: Array, word: list[Character]) -> bool:
    """Or a bracket: a bare stroke that is taller than its neighbours, or leans more."""
    lean, offset = np.polyfit(rows, columns, 1)
    bare = np.std(columns - lean * rows - offset) < 0.09 * HEIGHT
    usual = np.median([each.candidate.box[3] for each in word])
    return bool(bare and len(word) > 2 and (abs(lean) > 0.28 or np.ptp(rows) > 1.15 * usual))


def _is_slash(parsed: ParsedLine, word: list[Character], place: int) -> bool:
    """Clearly taller than the rest, and leaning on the sheet: the line is sheared to undo that."""
    rows, columns = np.nonzero(parsed.pixels_of(word[place]))
    across, down = parsed.line.to_sheet[:2, :2] @ [columns, rows]
    heights = [each.candidate.box[3] for each in word]
    leaning = -np.polyfit(down, across, 1)[0] > SLASH_LEAN
    return bool(leaning and heights[place] > SLASH_HEIGHT * np.median(heights))


def _separator(marks: list[Box], before: Box | None, after: Box) -> list[tuple[str, Box]]:
    """Between two digits, or just before the first, as in ".75"."""
    low = before[0] + 0.7 * before[2] if before else after[0] - 0.5 * HEIGHT
    if not (
        between := [box for box in marks if low < box[0] + box[2] / 2 < after[0] + 0.3 * after[2]]
    ):
        return []
    *_, width, height = box = max(between, key=lambda box: box[2] * box[3])
    return [("," if height > COMMA_HEIGHT * HEIGHT and height > 1.3 * width else ".", box)]


def _corners(box: Box, to_image: Array) -> Box:
    left, top, width, height = box
    columns, rows = np.meshgrid([left, left + width - 1], [top, top + height - 1])
    return _bounds(columns.ravel(), rows.ravel(), to_image)


def _bounds(columns: Array, rows: Array, to_image: Array) -> Box:
    points = (to_image @ [columns, rows, np.ones(len(rows))])[:2]
    half = np.abs(to_image[:2, :2]).sum(axis=1) / 2  # of a pixel of the line
    low, high = np.rint(points.min(axis=1) + 0.5 - half), np.rint(points.max(axis=1) + 0.5 + half)
    return int(low[0]), int(low[1]), int(max(1, high[0] - low[0])), int(max(1, high[1] - low[1]))
