"""Settling each cell's text and doubt by its column and by any written totals."""

import re
from dataclasses import replace
from functools import lru_cache
from itertools import count

from sparsegui.analysis.digits.page.outputs import STRUCK
from sparsegui.analysis.digits.table.formats import Texts, fits, in_column, is_number
from sparsegui.analysis.digits.table.grid import Cell, Grid, figures_of, shared_out
from sparsegui.analysis.digits.table.totals import sums_in

SURE, SURE_UNLESS_SUMMED = 0.85, 0.995  # probabilities of a reading; set on the benchmark's tables
WORTH_SHOWING = 0.05  # a less likely number leaves its cell blank
UNSURE, UNREAD = "It is hard to read.", "There is ink here that was not read as a number."
MENDED, MISFIT = "It was read so that the total fits.", "The total does not fit."
MISSHAPEN = "It does not have the column's format."

Shares = tuple[tuple[str, float], ...]


def settled(grid: Grid) -> Grid:
    """What the user has typed or accepted is certain, and so helps to check the rest."""
    shares = [[_shares(cell) for cell in row] for row in grid.rows]
    columns = map(_in_column, zip(*shares, strict=True), grid.formats)
    texts = [list(row) for row in zip(*columns, strict=True)]
    for row, own in zip(grid.rows, texts, strict=True):
        own[:] = [{at.text: 1.0} if at.checked else it for at, it in zip(row, own, strict=True)]
    doubts = [[*map(_doubt, row, grid.formats)] for row in texts]
    places = [[(y, x) for x in range(len(grid.formats))] for y in range(len(texts))]
    down = _check_totals(texts, doubts, [*map(list, zip(*places, strict=True))], grid.summed[0])
    across = _check_totals(texts, doubts, places, grid.summed[1])
    rows = (tuple(map(_settled, *each)) for each in zip(grid.rows, texts, doubts, strict=True))
    return replace(grid, rows=tuple(rows), summed=(down, across))


def likeliest_number(texts: Texts) -> str:
    if next(iter(texts), "") == STRUCK:
        return ""
    return next((at for at in texts if is_number(at) and texts[at] > WORTH_SHOWING), "")


def _shares(cell: Cell) -> Shares:
    return cell.guesses if cell.guesses and not cell.checked else ((cell.text, 1.0),)


@lru_cache(256)  # a correction changes one column
def _in_column(cells: tuple[Shares, ...], format: str) -> list[Texts]:
    return in_column([*map(dict, cells)], format)


def _doubt(texts: Texts, format: str) -> str:
    if not (text := likeliest_number(texts)):
        return UNREAD
    return UNSURE if texts[text] < SURE else "" if fits(text, format) else MISSHAPEN


def _check_totals(
    texts: list[list[Texts]],
    doubts: list[list[str]],
    lines: list[list[tuple[int, int]]],
    start: int | None,
) -> int | None:
    """A sum that fits bears out its cells. One that does not casts doubt on all but the surest.

    Gives where the sums start, if there are any.
    """
    for number, found in sums_in([[texts[y][x] for y, x in line] for line in lines], start).items():
        start = found.start
        for at, (y, x) in [*enumerate(lines[number])][found.start :]:
            last = at == len(lines[number]) - 1
            if found.mending and found.mending[0] == at:
                texts[y][x], doubts[y][x] = {found.mending[1]: 1}, MENDED
            elif found.agrees and doubts[y][x] == UNSURE and is_number(next(iter(texts[y][x]))):
                doubts[y][x] = ""
            elif not (found.agrees or found.mending or doubts[y][x]) and (
                last or max(texts[y][x].values()) < SURE_UNLESS_SUMMED
            ):
                doubts[y][x] = MISFIT
    return start


def _settled(cell: Cell, texts: Texts, doubt: str) -> Cell:
    if cell.checked:
        return replace(cell, doubt=doubt if doubt in (MISFIT, MISSHAPEN) else "")
    if not cell.guesses:
        return cell
    text, doubt = likeliest_number(texts), doubt or cell.warning
    figures, numbers = figures_of(text), count()
    gaps = {at for at, each in enumerate(cell.digits) if each.spaced}
    spaced = re.sub(r"[-+.,]*\d", lambda at: f" {at[0]}" if next(numbers) in gaps else at[0], text)
    if (spaced, doubt) == (cell.text, cell.doubt):
        return cell
    alike = [(own, p) for at, p in texts.items() if len(own := figures_of(at)) == len(figures)]
    unsure = [sum(p for own, p in alike if own[at] == it) < SURE for at, it in enumerate(figures)]
    if len(figures) != len(cell.digits) or cell.warning or not any(unsure):
        unsure = [True] * len(cell.digits)
    digits = tuple(
        replace(each, read=own, text=own, flagged=bool(doubt) and flagged)
        for each, own, flagged in zip(
            cell.digits, shared_out(text, cell.digits), unsure, strict=True
        )
    )
    return replace(cell, text=spaced, digits=digits, doubt=doubt)
