"""Reading the tables of a page."""

from dataclasses import replace

import numpy as np

from sparsegui.analysis.digits.page.entries import NUMBERS, Entry, EntryKind
from sparsegui.analysis.digits.page.ink import dark_on_bright
from sparsegui.analysis.digits.page.line_reader import Guesses, read_entries
from sparsegui.analysis.digits.page.outputs import STRUCK, WORD
from sparsegui.analysis.digits.page.straightening import moved
from sparsegui.analysis.digits.page.upright import UprightPage, upright_page
from sparsegui.analysis.digits.table.formats import Texts, in_column, is_number
from sparsegui.analysis.digits.table.grid import Cell, Grid
from sparsegui.analysis.digits.table.layout import Layout, lay_out
from sparsegui.analysis.digits.table.totals import sums_in
from sparsegui.arrays import Array, Box
from sparsegui.parallel import kept_threads
from sparsegui.progress import Progress, silent, span

SURE, SURE_UNLESS_SUMMED, FOUND = 0.85, 0.995, 0.75  # probabilities of a reading, and of an entry
DASH = "–"
UNSURE, UNREAD = "It is hard to read.", "There is ink here that was not read as a number."
MENDED, MISFIT = "It was read so that the total fits.", "The total does not fit."


@kept_threads()
def read_tables(levels: Array, progress: Progress = silent) -> list[Grid]:
    """The one with the most numbers comes first."""
    if not (page := upright_page(dark_on_bright(levels), span(progress, 0, 0.5))):
        return []
    page = replace(page, entries=_sorted_out(page, span(progress, 0.5, 0.65)))
    layouts = lay_out(page)
    entries = [at for each in layouts for row in each for at in row if at and at.kind in NUMBERS]
    read = read_entries(page.darkness, entries, span(progress, 0.65, 1))
    guesses = dict(zip(entries, read, strict=True))
    grids = [_grid(each, guesses, page.to_image, levels.shape) for each in layouts]
    return sorted((each for each in grids if each.numbers), key=lambda each: -each.numbers)


def _sorted_out(page: UprightPage, progress: Progress) -> list[Entry]:
    """With the reader's opinion of what each is, and without what shows through from behind."""
    read, entries = read_entries(page.darkness, page.entries, progress, [1]), []
    mirrored = np.array([max(each.poses[2:]) - max(each.poses[:2]) for each in read])
    if mirrored.sum() > 2:
        return []
    for entry, guess, behind in zip(page.entries, read, mirrored, strict=True):
        number = sum(share for text, share in guess.texts.items() if is_number(text))
        if behind > 4 or guess.texts.get("", 0) > entry.sureness**2:
            continue
        if entry.kind in NUMBERS and number < 0.1:
            word = EntryKind.SCRIBBLE if entry.kind == EntryKind.NUMBER else EntryKind.PRINTED_WORD
            entry = replace(entry, kind=EntryKind.DASH if guess.texts.get("-", 0) > 0.5 else word)
        elif entry.kind not in NUMBERS and number > 0.8:
            entry = replace(entry, kind=EntryKind.NUMBER, sureness=entry.sureness * number)
        digits = sum(map(str.isdigit, max(guess.texts, key=lambda at: guess.texts[at])))
        entries.append(replace(entry, digits=digits))
    return entries


def _grid(
    layout: Layout, guesses: dict[Entry, Guesses], to_image: Array, shape: tuple[int, ...]
) -> Grid:
    columns = [
        in_column([guesses[at].texts if at in guesses else {} for at in column])
        for column in zip(*layout, strict=True)
    ]
    texts = [[*row] for row in zip(*columns, strict=True)]
    cells = [
        [
            _cell(at, own, _box(at, to_image, shape)) if at else Cell()
            for at, own in zip(*both, strict=True)
        ]
        for both in zip(layout, texts, strict=True)
    ]
    places = [[(row, column) for column in range(len(columns))] for row in range(len(layout))]
    for lines in ([*map(list, zip(*places, strict=True))], places):
        _check_totals(cells, texts, lines)
    return Grid(tuple(map(tuple, cells)))


def _cell(entry: Entry, texts: Texts, box: Box) -> Cell:
    if entry.kind == EntryKind.PRINTED_WORD:
        return Cell(box=box)
    if entry.kind == EntryKind.DASH:
        return Cell(DASH, box)
    text, share = next(iter(texts.items()), (WORD, 0))
    if text in (WORD, STRUCK, "", "-"):
        return Cell("", box, UNREAD)
    return Cell(text, box, UNSURE if share < SURE or entry.sureness < FOUND else "")


def _check_totals(
    cells: list[list[Cell]], texts: list[list[Texts]], lines: list[list[tuple[int, int]]]
) -> None:
    """A sum that fits bears out its cells. One that does not casts doubt on all but the surest."""
    for number, found in sums_in([[texts[y][x] for y, x in line] for line in lines]).items():
        for at, (y, x) in [*enumerate(lines[number])][found.start :]:
            cell, last = cells[y][x], at == len(lines[number]) - 1
            if found.mending and found.mending[0] == at:
                cells[y][x] = replace(cell, text=found.mending[1], doubt=MENDED)
                texts[y][x] = {found.mending[1]: 1}
            elif found.agrees and cell.doubt == UNSURE:
                cells[y][x] = replace(cell, doubt="")
            elif not (found.agrees or found.mending or cell.doubt) and (
                last or max(texts[y][x].values(), default=1) < SURE_UNLESS_SUMMED
            ):
                cells[y][x] = replace(cell, doubt=MISFIT)


def _box(entry: Entry, to_image: Array, shape: tuple[int, ...]) -> Box:
    reach = np.array([entry.width / 2 + 0.2 * entry.height, 0.75 * entry.height])
    corners = moved(
        to_image, np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * reach + [entry.x, entry.y]
    )
    corners = corners.clip(0, shape[::-1]).round().astype(int)
    (left, top), (width, height) = corners.min(axis=0).tolist(), np.ptp(corners, axis=0).tolist()
    return left, top, width, height
