"""Reading marked places: the fields of a template, or one that the user has drawn."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from sparsegui.analysis.digits.form.registration import registered
from sparsegui.analysis.digits.form.template import LARGEST_SIDE, SMALLEST_SIDE, Template
from sparsegui.analysis.digits.page.cutting import STRAY_SURENESS
from sparsegui.analysis.digits.page.entries import NUMBERS, Entry, EntryKind, corners_of
from sparsegui.analysis.digits.page.levels import dark_on_bright
from sparsegui.analysis.digits.page.survey import survey_page
from sparsegui.analysis.digits.page.upright import (
    PAGE_HEIGHT,
    UprightPage,
    is_upside_down,
    page_seen,
)
from sparsegui.analysis.digits.settings import FREE
from sparsegui.analysis.digits.table.cells import Readers, grids_of
from sparsegui.analysis.digits.table.grid import Cell, Grid
from sparsegui.analysis.digits.table.layout import Layout
from sparsegui.analysis.digits.table.lines import joined, lines_of
from sparsegui.analysis.digits.table.reader import sorted_out, upright_of, with_missed
from sparsegui.analysis.digits.table.reading import Reading
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.alignment.geometry import apply, corners, scale_of, similarity
from sparsegui.imaging.filters import zoomed
from sparsegui.parallel import kept_threads, serial_blas
from sparsegui.progress import Progress, span

LOWEST, USUAL, HIGHEST = 0.15, 0.55, 1.0  # a digit's height, in those of the lower cells
SHARED = 0.6  # digit heights of an entry in another cell, which then has a part of it
RIM = 0.25  # of a cell's shorter side
OUTSIDE = "The picture does not show all of this field."
NEAR_SIGN = 0.6  # digit heights between a minus and its number

Boxes = Sequence[list[list[Array]]]  # of each table's rows of cells: x, y, x, y


def template_of(levels: Array, to_upright: Array) -> Template:
    """A page as a template, without fields yet."""
    size = apply(to_upright, corners(levels.shape)).max(axis=0) + 1
    zoom = min(1, LARGEST_SIDE / size.max())
    size = np.rint(zoom * size).clip(SMALLEST_SIDE, LARGEST_SIDE).astype(int)
    picture = _warped(dark_on_bright(levels), similarity(zoom) @ to_upright, size.tolist())
    return Template(picture.astype(np.uint8))


@kept_threads()
@serial_blas()
def read_form(levels: Array, template: Template, readers: Readers, progress: Progress) -> Reading:
    """The single fields make a table of one row, and the template's tables follow."""
    levels = dark_on_bright(levels)
    singles = [each for each in template.fields if not each.is_table]
    tables = [each for each in template.fields if each.is_table]
    boxes = [[[_boxes(*each.edges)[0][0] for each in singles]]] if singles else []
    boxes += [_boxes(*each.edges) for each in tables]
    formats = [tuple(each.format for each in singles)] if singles else []
    formats += [(each.format,) * each.columns for each in tables]
    if (to_form := registered(levels, template, span(progress, 0, 0.3))) is None:
        raise InputError("this does not look like the template's form, or shows only part of it.")
    page = _part_seen(levels, to_form, boxes, span(progress, 0.3, 0.6))
    if is_upside_down(page, waiting := span(progress, 0.6, 0.6)):  # bare rules fit either way up
        turned = registered(levels, template, waiting, opposite=to_form)
        if turned is not None:
            to_form, page = turned, _part_seen(levels, turned, boxes, waiting)
    page, layouts = _laid_out(page, to_form, boxes, formats, span(progress, 0.6, 0.7))
    grids = grids_of(page, layouts, readers, span(progress, 0.7, 1))
    grids = [
        _with_unseen(grid, ~_are_seen(np.array(own), np.linalg.inv(to_form), levels.shape))
        for grid, own in zip(grids, boxes, strict=True)
    ]
    if singles:
        grids[0] = replace(grids[0], title="Fields", names=tuple(each.name for each in singles))
    for number, each in enumerate(tables, bool(singles)):
        grids[number] = replace(grids[number], title=each.name)
    return Reading(tuple(grids), upright_of(np.linalg.inv(to_form), levels.shape), form=True)


@kept_threads()
@serial_blas()
def read_field(
    levels: Array, to_upright: Array, box: Array, readers: Readers, progress: Progress
) -> Cell:
    """Read one field. `box` is x, y, x, y on the upright page."""
    page = _part_seen(dark_on_bright(levels), to_upright, [[[box]]], span(progress, 0, 0.6))
    page, layouts = _laid_out(page, to_upright, [[[box]]], [(FREE,)], span(progress, 0.6, 0.7))
    return grids_of(page, layouts, readers, span(progress, 0.7, 1))[0].rows[0][0]


def _are_seen(boxes: Array, to_image: Array, shape: tuple[int, ...]) -> Array:
    """Whether the image has all but the rim of each box."""
    starts, stops = boxes[..., :2], boxes[..., 2:]
    rim = RIM * (stops - starts).min(axis=-1, keepdims=True)
    ends = apply(to_image, np.stack([starts + rim, stops - rim]))
    return np.asarray(((ends >= 0) & (ends < shape[::-1])).all(axis=(0, -1)))


def _with_unseen(grid: Grid, unseen: Array) -> Grid:
    def marked(cell: Cell, outside: bool) -> Cell:
        return replace(cell, warning=OUTSIDE, doubt=OUTSIDE) if outside else cell

    rows = (tuple(map(marked, *each)) for each in zip(grid.rows, unseen, strict=True))
    return replace(grid, rows=tuple(rows))


def _boxes(down: Array, across: Array) -> list[list[Array]]:
    return [
        [np.array([left, top, right, bottom]) for left, right in pairwise(across)]
        for top, bottom in pairwise(down)
    ]


def _warped(levels: Array, transform: Array, size: Sequence[int]) -> Array:
    small, back = zoomed(levels, min(1, 1.4 * scale_of(transform, levels.shape[:2])))
    return cv2.warpPerspective(small, transform @ back, size, borderMode=cv2.BORDER_REPLICATE)


def _part_seen(levels: Array, to_form: Array, tables: Boxes, progress: Progress) -> UprightPage:
    """Only the part that has the cells is searched, for writing of a size that suits them."""
    boxes = np.array([box for table in tables for row in table for box in row])
    cell = max(SMALLEST_SIDE, float(np.quantile(boxes[:, 3] - boxes[:, 1], 0.25)))
    start, stop = boxes[:, :2].min(axis=0) - cell / 2, boxes[:, 2:].max(axis=0) + cell / 2
    zoom = min(PAGE_HEIGHT / (LOWEST * cell), 1.5 / scale_of(to_form, levels.shape[:2]))
    to_part = similarity(zoom, 0, *-zoom * start)
    part = _warped(levels, to_part @ to_form, np.ceil(zoom * (stop - start)).astype(int).tolist())
    glance = survey_page(part, span(progress, 0, 0.4), upright=True)
    seen = glance.height * scale_of(glance.to_image) / zoom / cell if glance else USUAL
    height = float(np.clip(seen, LOWEST, HIGHEST)) * cell * zoom
    page = page_seen(part, similarity(PAGE_HEIGHT / height), span(progress, 0.4, 1))
    return replace(page, to_image=np.linalg.inv(to_part @ to_form) @ page.to_image)


def _laid_out(
    page: UprightPage,
    to_form: Array,
    tables: Boxes,
    formats: Sequence[tuple[str, ...]],
    progress: Progress,
) -> tuple[UprightPage, list[Layout]]:
    to_page, page = np.linalg.inv(to_form @ page.to_image), sorted_out(page, span(progress, 0, 0.9))

    def entry(box: Array) -> Entry:
        return _entry_in(page.entries, *apply(to_page, corners_of(box))[[0, 2]].ravel().tolist())

    layouts = (
        Layout([[*map(entry, row)] for row in table], format)
        for table, format in zip(tables, formats, strict=True)
    )
    return page, [with_missed(page, each, span(progress, 0.9, 1)) for each in layouts]


def _entry_in(
    entries: Sequence[Entry], left: float, top: float, right: float, bottom: float
) -> Entry:
    """Writing counts before print, which is mostly the form's own."""
    inside = []
    for each in (each for each in entries if top <= each.y < bottom):
        slack = SHARED * each.height
        start = left if each.left < left - slack else each.left
        stop = right if each.right > right + slack else each.right
        if left <= each.x < right or min(stop, right) - max(start, left) > slack:
            inside.append(replace(each, x=(start + stop) / 2, width=stop - start))
    written = [each for each in inside if each.kind in (EntryKind.NUMBER, EntryKind.SCRIBBLE)]
    numbers = [each for each in written or inside if each.kind in NUMBERS]
    dashes = [each for each in inside if each.kind == EntryKind.DASH]
    if not numbers:
        height = min(PAGE_HEIGHT, bottom - top)
        width = max(right - left - height / 2, height / 2)
        blank = Entry((left + right) / 2, (top + bottom) / 2, width, height, kind=EntryKind.PAPER)
        return [*written, *dashes, blank][0]
    line = max(lines_of(numbers, PAGE_HEIGHT), key=lambda each: sum(at.width for at in each))
    signs = [
        at for at in dashes if 0 < line[0].left - at.right < NEAR_SIGN * PAGE_HEIGHT > at.width / 2
    ]
    number = joined([*signs, *line])
    return replace(number, sureness=STRAY_SURENESS) if len(line) < len(written) else number
