"""From a photo or scan to an upright, square page with its entries."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from sparsegui.analysis.digits.page.darkness import darkness_of
from sparsegui.analysis.digits.page.entries import Entry, EntryKind
from sparsegui.analysis.digits.page.finder import Findings, find_entries
from sparsegui.analysis.digits.page.line_reader import LineReader
from sparsegui.analysis.digits.page.outputs import USUAL_HEIGHT
from sparsegui.analysis.digits.page.straightening import straightening
from sparsegui.analysis.digits.page.survey import Glance, survey_page
from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import apply
from sparsegui.imaging.filters import zoomed
from sparsegui.progress import Progress, span

FINER = 1.5  # the page is read at so many times the size at which it is searched
PAGE_HEIGHT = FINER * USUAL_HEIGHT
ASKED, CONVINCING = 12, 3.0  # entries, for the way up; and the log odds that turn a page


@dataclass(frozen=True)
class UprightPage:
    """`to_image` takes the pixels of `darkness`, where the `entries` lie, to the image's.

    `writing` is the ink of its numbers. `across` and `down` are the rules, and have a value for
    every `cell` pixels. `inside` is where the picture lies, with a rim of one pixel more.
    """

    darkness: Array
    to_image: Array
    entries: list[Entry]
    writing: Array
    across: Array
    down: Array
    reader: LineReader
    inside: Array
    cell: float = 2 * FINER


def upright_page(levels: Array, progress: Progress) -> UprightPage | None:
    """A page of dark ink on bright paper, set upright; None if no writing is seen."""
    if not (glance := survey_page(levels, span(progress, 0, 0.4))):
        return None
    zoom = PAGE_HEIGHT / glance.height
    to_page = np.diag([zoom, zoom, 1]) @ straightening(glance) @ np.linalg.inv(glance.to_image)
    page = page_seen(levels, to_page, span(progress, 0.4, 0.7))
    if not page.entries:  # a lone stroke can be seen at one size and not at the next
        return replace(page, entries=_carried(glance, page))
    if is_upside_down(page, span(progress, 0.7, 0.8)):
        return page_seen(levels, np.diag([-1, -1, 1]) @ to_page, span(progress, 0.8, 1))
    return page


def _carried(glance: Glance, page: UprightPage) -> list[Entry]:
    places = np.array([(each.x, each.y) for each in glance.entries])
    places = apply(np.linalg.inv(page.to_image) @ glance.to_image, places).tolist()
    zoom = PAGE_HEIGHT / glance.height
    return [
        replace(at, x=x, y=y, width=zoom * at.width, height=zoom * at.height, slope=0)
        for at, (x, y) in zip(glance.entries, places, strict=True)
    ]


def is_upside_down(page: UprightPage, progress: Progress) -> bool:
    plain = [each for each in page.entries if each.kind != EntryKind.DASH]
    plain = sorted(plain, key=lambda each: -each.sureness * each.width)[:ASKED]
    turned = [replace(each, width=-each.width, height=-each.height) for each in plain]
    guesses = page.reader.glance(plain + turned, progress)
    odds = [each.poses[1] - each.poses[0] for each in guesses]
    # A 0, 6 or 9 looks upright either way, but more so the right way.
    return bool(sum(odds[: len(plain)]) - sum(odds[len(plain) :]) > CONVINCING)


def page_seen(levels: Array, to_page: Array, progress: Progress) -> UprightPage:
    """The page through a homography that leaves it square, with digits of about PAGE_HEIGHT."""
    corners = apply(to_page, np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * levels.shape[::-1] - 0.5)
    (left, top), size = corners.min(axis=0), np.ptp(corners, axis=0)
    to_page = np.array([[1, 0, -left - 0.5], [0, 1, -top - 0.5], [0, 0, 1]]) @ to_page
    size = (np.ceil(size / FINER / 2).clip(2) * 2 * FINER).astype(int).tolist()
    zoom = np.sqrt(cv2.contourArea(corners.astype(np.float32)) / levels.size)
    small, back = zoomed(levels, min(1, 1.4 * zoom))
    how = cv2.INTER_CUBIC if zoom > 1 else cv2.INTER_LINEAR
    warped = cv2.warpPerspective(small, to_page @ back, size, None, how, cv2.BORDER_REPLICATE)
    inside = cv2.warpPerspective(np.ones_like(small), to_page @ back, size, None, cv2.INTER_NEAREST)
    coarse, coarse_inside = (zoomed(each, 1 / FINER)[0] for each in (warped, inside))
    found = find_entries(coarse, progress, coarse_inside)
    darkness = darkness_of(warped, PAGE_HEIGHT) * inside
    writing = cv2.resize(255 * found.writing.view(np.uint8), size) > 64
    to_image, rules = np.linalg.inv(to_page), (found.across, found.down)
    return UprightPage(
        darkness,
        to_image,
        _enlarged(found),
        writing,
        *rules,
        LineReader(darkness),
        np.pad(inside > 0, 1),
    )


def _enlarged(found: Findings) -> list[Entry]:
    shift = (FINER - 1) / 2
    return [
        replace(
            at,
            x=FINER * at.x + shift,
            y=FINER * at.y + shift,
            width=FINER * at.width,
            height=FINER * at.height,
        )
        for at in found.entries
    ]
