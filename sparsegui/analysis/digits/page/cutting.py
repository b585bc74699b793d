"""Cutting the digits that were read out of their page, and noticing ink that is left over."""

from dataclasses import replace

import cv2
import numpy as np

from sparsegui.analysis.digits.glyphs import glyph_of
from sparsegui.analysis.digits.page.entries import Entry, corners_of
from sparsegui.analysis.digits.page.upright import PAGE_HEIGHT, UprightPage
from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import apply

SIZE, ROOM = 32, 1.4  # pixels of a cut-out digit's height; and heights around its entry's core
SLACK = 0.08  # digit heights, by which the reader's boxes may be off
LEAST_INK, LEAST_TALL = 0.07, 0.5  # of what may be a digit: squared digit heights, and heights
STRONG, MARKED = 0.45, 0.5  # of a box's darkest ink; and of the ink that is so strong
FAINT = 0.25  # of an entry's strong ink
OWN_SHARE = 0.3  # of the largest stroke in a box: a smaller that runs on outside is a neighbour's
STRAY_SURENESS = 0.5
TAIL_GAP = np.ones((9, 3), np.uint8)  # pixels of a thin tail that the finder may miss


def cut_out(
    page: UprightPage, entry: Entry, boxes: Array, digits: Array
) -> tuple[list[Array], bool]:
    """Glyphs of the boxes that are `digits`, and whether the entry has ink that no box holds."""
    reach = np.array([entry.width / entry.height / 2 + ROOM, ROOM])
    to_page = entry.to_page @ [[1 / SIZE, 0, -reach[0]], [0, 1 / SIZE, -reach[1]], [0, 0, 1]]
    size, flags = (
        np.ceil(2 * SIZE * reach).astype(int).tolist(),
        cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
    )
    ink, writing = (
        cv2.warpAffine(each, to_page[:2], size, flags=flags)
        for each in (page.darkness, page.writing.view(np.uint8))
    )

    def window(box: Array, more: float) -> tuple[slice, slice]:
        places = SIZE * (box + np.tile(reach, 2) + more * np.array([-1, -1, 1, 1]))
        left, top, right, bottom = np.rint(places).clip(0).astype(int).tolist()
        return np.s_[top:bottom, left:right]

    # Where the finder has marked little of a digit's strong ink, the reader's box knows better.
    for part in (window(box, SLACK) for box in boxes[digits]):
        strong = ink[part] > STRONG * ink[part].max(initial=0)
        if writing[part][strong].sum() < MARKED * strong.sum():
            writing[part][strong] = 1
    if writing.any():
        ink = (ink - FAINT * np.quantile(ink[writing > 0], 0.8)) * cv2.dilate(
            writing, np.ones((3, 3))
        )
    ink = ink.clip(0)
    _, owners, strokes, _ = cv2.connectedComponentsWithStats((ink > 0).view(np.uint8))
    glyphs = []
    for box in _widened(boxes)[digits]:
        part = window(box, 0)
        inside = np.bincount(owners[part].ravel(), minlength=len(strokes))
        inside[0] = 0
        own = (inside > OWN_SHARE * inside.max()) | (inside == strokes[:, cv2.CC_STAT_AREA])
        glyphs.append(glyph_of(ink[part] * own[owners[part]]))
    for box in boxes:
        writing[window(box, 2 * SLACK)] = 0
    core = window(entry.outline * [1, 0.6, 1, 0.6], 0)
    return glyphs, bool(len(_digit_like(writing[core], SIZE)))


def _widened(boxes: Array) -> Array:
    """By the slack, but not into a neighbour."""
    wider, between = boxes + SLACK * np.array([-1, -1, 1, 1]), (boxes[1:, 0] + boxes[:-1, 2]) / 2
    wider[1:, 0] = between.clip(wider[1:, 0], boxes[1:, 0] + SLACK / 2)
    wider[:-1, 2] = between.clip(boxes[:-1, 2] - SLACK / 2, wider[:-1, 2])
    return wider


def covered(page: UprightPage, entries: list[Entry]) -> Array:
    inside = np.zeros(page.writing.shape, np.uint8)
    for entry in entries:
        corners = apply(entry.to_page, corners_of(entry.outline * [1, 1.3, 1, 1.3]))
        cv2.fillConvexPoly(inside, np.rint(corners).astype(np.int32), (1,))
    return inside.view(bool)


def strays(page: UprightPage) -> list[Entry]:
    """Ink that looks like a number's, but belongs to no entry, not even as a long tail."""
    strokes = cv2.connectedComponents(cv2.dilate(page.writing.view(np.uint8), TAIL_GAP))[1]
    free = np.bincount(strokes[covered(page, page.entries)], minlength=strokes.max() + 1) == 0
    left = (page.writing & free[strokes]).view(np.uint8)
    found = (
        Entry(x + width / 2, y + height / 2, width, height, sureness=STRAY_SURENESS)
        for x, y, width, height in _digit_like(left, PAGE_HEIGHT).tolist()
    )
    return [replace(each, width=max(each.width, each.height / 2)) for each in found]


def _digit_like(ink: Array, height: float) -> Array:
    """The boxes of the marks that are large enough."""
    marks = cv2.connectedComponentsWithStats(ink)[2][1:]
    return marks[(marks[:, 4] > LEAST_INK * height**2) & (marks[:, 3] > LEAST_TALL * height), :4]
