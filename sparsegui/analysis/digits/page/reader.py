"""Reading all the digits on a photo or scan."""

from dataclasses import replace
from functools import partial

import numpy as np

from sparsegui.analysis.digits.classifier import DigitClassifier
from sparsegui.analysis.digits.page.levels import page_levels
from sparsegui.analysis.digits.page.lines import Line, find_lines
from sparsegui.analysis.digits.page.parsing import parse
from sparsegui.analysis.digits.page.pieces import Pieces
from sparsegui.analysis.digits.page.reading import Reading, Symbol
from sparsegui.analysis.digits.page.sheet import Sheet, sheet_of
from sparsegui.analysis.digits.page.symbols import ParsedLine, symbols_of
from sparsegui.analysis.digits.page.writing import (
    PLAIN_STROKE,
    ROUGHEST_PAPER,
    is_written_on,
    numbers_in,
    paper_roughness,
)
from sparsegui.arrays import Array, Box
from sparsegui.errors import InputError
from sparsegui.parallel import parallel_map, serial_blas
from sparsegui.progress import Progress, silent, span

SMALLEST_SIDE = 8
EDGE, WIDE_PAGE = 0.15, 4  # in digit heights


@serial_blas()
def read_page(
    pixels: Array,
    finder: DigitClassifier,
    namer: DigitClassifier | None = None,
    *,
    separators: bool = False,
    region: Box | None = None,
    name: str = "The image",
    progress: Progress = silent,
) -> Reading:
    """`finder`, of the default method, settles where the digits are; `namer` may then name them."""
    left, top, width, height = region or (0, 0, *pixels.shape[1::-1])
    part = pixels[top : top + height, left : left + width]
    if region and min(part.shape[:2]) < SMALLEST_SIDE:
        raise InputError(f"{name}: the region lies outside it, or is too small.")
    if min(part.shape[:2]) < SMALLEST_SIDE:
        return Reading()
    sheet = sheet_of(page_levels(part, name), span(progress, 0, 0.3))
    sheet = replace(
        sheet, to_image=np.array([[1, 0, left], [0, 1, top], [0, 0, 1]]) @ sheet.to_image
    )
    lines, parsed = find_lines(sheet.ink, sheet.height), []
    for number, found in enumerate(parallel_map(partial(_parse_line, sheet, finder), lines)):
        progress(0.3 + 0.6 * number / len(lines), "Reading")
        parsed += [found] if found else []
    inked = max(1, int(np.count_nonzero(sheet.ink)))
    numbers = [
        (word, each.roughness, each.area_of(word) / inked)
        for each in parsed
        for word in each.numbers
    ]
    if not is_written_on(numbers):
        return Reading()
    read = []
    for number, each in enumerate(parsed):
        progress(0.9 + 0.1 * number / len(parsed), "Reading")
        symbols = symbols_of(each, sheet.to_image, namer or finder, separators)
        if not all(_is_page_edge(symbol, left, part.shape[1]) for symbol in symbols):
            read.append(tuple(_within(symbol, pixels.shape) for symbol in symbols))
    return Reading(tuple(read))


def _parse_line(sheet: Sheet, finder: DigitClassifier, line: Line) -> ParsedLine | None:
    if (roughness := paper_roughness(sheet, line)) > ROUGHEST_PAPER:
        return None
    pieces = Pieces(line.ink)
    characters = parse(pieces, finder)
    numbers = numbers_in(characters)
    return ParsedLine(line, pieces, characters, numbers, roughness) if numbers else None


def _is_page_edge(symbol: Symbol, left: int, width: int) -> bool:
    """The shadow of a scanned sheet's edge looks like a 1."""
    start, _, across, height = symbol.box
    margin = min(start - left, left + width - start - across)
    return margin < EDGE * height and across < PLAIN_STROKE * height and width > WIDE_PAGE * height


def _within(symbol: Symbol, shape: tuple[int, ...]) -> Symbol:
    left, top, width, height = symbol.box
    right, bottom = min(left + width, shape[1]), min(top + height, shape[0])
    return replace(
        symbol, box=(max(0, left), max(0, top), right - max(0, left), bottom - max(0, top))
    )
