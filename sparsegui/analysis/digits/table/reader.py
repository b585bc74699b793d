"""Reading the numbers of a page, in their tables."""

from dataclasses import replace

import cv2
import numpy as np

from sparsegui.analysis.digits.page.cutting import STRAY_SURENESS, covered, strays
from sparsegui.analysis.digits.page.entries import NUMBERS, Entry, EntryKind, corners_of
from sparsegui.analysis.digits.page.levels import dark_on_bright
from sparsegui.analysis.digits.page.line_reader import Guesses
from sparsegui.analysis.digits.page.upright import UprightPage, upright_page
from sparsegui.analysis.digits.table.cells import Readers, grids_of
from sparsegui.analysis.digits.table.formats import is_number
from sparsegui.analysis.digits.table.layout import Layout, lay_out
from sparsegui.analysis.digits.table.reading import Reading
from sparsegui.arrays import Array, Box
from sparsegui.errors import InputError
from sparsegui.imaging.alignment.geometry import apply
from sparsegui.parallel import kept_threads, serial_blas
from sparsegui.progress import Progress, silent, span

SMALLEST_REGION = 8  # pixels
BARE = 0.15  # of the numbers' ink
MIRRORED_PAGE, MIRRORED_ENTRY = 2, 4  # log odds
NO_NUMBER, PLAIN_NUMBER, PLAIN_ENTRY = 0.1, 0.8, 0.9  # the reader's probabilities, and the finder's
# Set on half of scene15 and half of the cheques.
BEYOND_DOUBT, LEGIBLE, DARK, NEARLY_ALL = 0.18, 0.6, 0.25, 0.9


@kept_threads()
@serial_blas()
def read_page(
    levels: Array, readers: Readers, region: Box | None = None, progress: Progress = silent
) -> Reading:
    left, top, width, height = region or (0, 0, *levels.shape[::-1])
    part = levels[top : top + height, left : left + width]
    if region and min(part.shape) < SMALLEST_REGION:
        raise InputError("the region lies outside it, or is too small.")
    if not (page := upright_page(dark_on_bright(part), span(progress, 0, 0.5))):
        return Reading()
    to_image = np.array([[1, 0, left], [0, 1, top], [0, 0, 1]]) @ page.to_image
    page = sorted_out(replace(page, to_image=to_image), span(progress, 0.5, 0.6))
    if has_numbers(page):
        layouts = [with_missed(page, each, span(progress, 0.6, 0.6)) for each in lay_out(page)]
    else:
        layouts = _left_unread(page)
    grids = grids_of(page, layouts, readers, span(progress, 0.6, 1))
    return Reading(
        tuple(at for at in grids if at.numbers or at.flagged), upright_of(to_image, levels.shape)
    )


def upright_of(to_image: Array, shape: tuple[int, ...]) -> tuple[float, ...]:
    """The way back from a page's homography, to a frame that the whole image just fills."""
    to_page = np.linalg.inv(to_image)
    corners = apply(to_page, corners_of(np.array([0, 0, *shape[::-1]]) - 0.5))
    zoom = np.sqrt(np.prod(shape) / cv2.contourArea(corners.astype(np.float32)))
    left, top = zoom * corners.min(axis=0) + 0.5
    upright = np.array([[zoom, 0, -left], [0, zoom, -top], [0, 0, 1]]) @ to_page
    return tuple((upright / upright[2, 2]).ravel().tolist())


def sorted_out(page: UprightPage, progress: Progress) -> UprightPage:
    """The page with the reader's opinion of each entry, and without what shows through."""
    found, entries = page.entries + strays(page), []
    read = page.reader.glance(found, progress)
    mirrored = np.array([max(each.poses[2:]) - max(each.poses[:2]) for each in read])
    if mirrored.sum() > MIRRORED_PAGE:
        return replace(page, entries=[])
    for entry, guess, behind in zip(found, read, mirrored, strict=True):
        number = _number_share(guess)
        if behind > MIRRORED_ENTRY or guess.texts.get("", 0) > entry.sureness**2:
            continue
        if entry.kind in NUMBERS and guess.texts.get("-", 0) > 1 - NO_NUMBER:
            entry = replace(entry, kind=EntryKind.DASH)
        elif entry.kind == EntryKind.PRINTED_NUMBER and number < NO_NUMBER:
            entry = replace(entry, kind=EntryKind.PRINTED_WORD)
        elif entry.kind == EntryKind.NUMBER and number < NO_NUMBER and entry.sureness < PLAIN_ENTRY:
            entry = replace(entry, kind=EntryKind.SCRIBBLE)
        elif entry.kind not in NUMBERS and number > PLAIN_NUMBER:
            entry = replace(entry, kind=EntryKind.NUMBER, sureness=entry.sureness * number)
        text = max(guess.texts, key=guess.texts.__getitem__)
        digits = sum(map(str.isdigit, text))
        points = sum(map(text.rstrip(".,").count, ".,"))
        legibility = guess.texts[text] ** (1 / len(text)) if digits else 0
        entries.append(replace(entry, digits=digits, points=points, legibility=legibility))
    return replace(page, entries=entries)


def has_numbers(page: UprightPage) -> bool:
    """Whether the page's numbers are real.

    One is beyond doubt, or they are dark and nearly all the ink. Twigs are neither.
    """
    numbers = [each for each in page.entries if each.kind in NUMBERS]
    if any(each.sureness**6 * each.legibility > BEYOND_DOUBT for each in numbers):
        return True
    inside = covered(page, [each for each in numbers if each.legibility > LEGIBLE])
    darkest = page.darkness[inside].max(initial=0)
    return bool(darkest > DARK and inside[page.darkness > darkest / 2].mean() > NEARLY_ALL)


def _left_unread(page: UprightPage) -> list[Layout]:
    """A flagged blank for whatever may yet be a number."""
    marks = [at for at in page.entries if at.kind in (EntryKind.NUMBER, EntryKind.SCRIBBLE)]
    layouts = lay_out(replace(page, entries=[replace(at, kind=EntryKind.NUMBER) for at in marks]))

    def unread(entry: Entry | None) -> Entry | None:
        return replace(entry, kind=EntryKind.SCRIBBLE) if entry and entry.kind else entry

    return [replace(at, rows=[[*map(unread, row)] for row in at.rows]) for at in layouts]


def with_missed(page: UprightPage, layout: Layout, progress: Progress) -> Layout:
    """The reader looks into each cell that the finder left empty, unless that is bare paper."""
    blanks = [at for row in layout.rows for at in row if at and at.kind == EntryKind.PAPER]
    usual = np.median([_ink_in(page, at) for at in page.entries if at.kind in NUMBERS] or 0)
    blanks = [at for at in blanks if _ink_in(page, at) > BARE * usual]
    blanks = [at for at in blanks if not any(map(at.meets, page.entries))]
    missed = {
        at: replace(at, kind=EntryKind.NUMBER, sureness=STRAY_SURENESS)
        for at, guess in zip(blanks, page.reader.glance(blanks, progress), strict=True)
        if _number_share(guess) > PLAIN_NUMBER
    }
    return replace(layout, rows=[[at and missed.get(at, at) for at in row] for row in layout.rows])


def _ink_in(page: UprightPage, entry: Entry) -> float:
    """The darkness that half of its rows reach, which a line along it does not raise."""
    edges = entry.y - entry.height / 2, entry.y + entry.height / 2, entry.left, entry.right
    top, bottom, left, right = (max(0, round(each)) for each in edges)
    rows = page.darkness[top:bottom, left:right].max(axis=1, initial=0)
    return float(np.median(rows)) if len(rows) else 0


def _number_share(guess: Guesses) -> float:
    return sum(share for text, share in guess.texts.items() if is_number(text.rstrip(".,-")))
