"""Finding the entries and rules of a page with the first network."""

from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.analysis.digits.page.darkness import darkness_of, page_planes
from sparsegui.analysis.digits.page.entries import Entry, EntryKind
from sparsegui.analysis.digits.page.outputs import (
    ACROSS,
    ANGLE,
    DOWN,
    INSET,
    OCTAVES,
    USUAL_HEIGHT,
    WRITING,
)
from sparsegui.arrays import Array
from sparsegui.imaging.network import BundledNetwork
from sparsegui.parallel import chunks, parallel_map
from sparsegui.progress import Progress

STEP, BAND, MARGIN = 16, 384, 48  # pixels
NETWORK = BundledNetwork("entry_finder.onnx", STEP)
LIKELY, SMALLEST = 0.45, 4  # a core's probability, and its cells


@dataclass(frozen=True)
class Findings:
    """`across` and `down` say where rules are, at half the page's size.

    `writing` is the ink of the numbers, at its full size.
    """

    entries: list[Entry]
    across: Array
    down: Array
    writing: Array


def find_entries(levels: Array, progress: Progress, inside: Array | None = None) -> Findings:
    """The digits should be about USUAL_HEIGHT high. Only what is `inside` is the picture."""
    margins = [(STEP, STEP + -side % STEP) for side in levels.shape]
    seen = np.pad(np.ones_like(levels) if inside is None else inside, margins)
    planes = page_planes(np.pad(darkness_of(levels, USUAL_HEIGHT), margins) * seen)

    def look(band: slice) -> Array:
        top = max(0, band.start - MARGIN)
        found = NETWORK(planes[:, top : band.stop + MARGIN])
        return found[:, (band.start - top) // 2 : (band.stop - top) // 2]

    bands, parts = chunks(planes.shape[1], BAND), list[Array]()
    for part in parallel_map(look, bands):
        parts.append(part)
        progress(len(parts) / len(bands), "Finding the writing")
    found = np.concatenate(parts, axis=1)
    found[EntryKind.PAPER][seen[::2, ::2] == 0] = 99
    cut = np.s_[STEP // 2 :, STEP // 2 :]
    cells = (found[WRITING:] > 0).reshape(2, 2, *found.shape[1:])
    writing = cells.transpose(2, 0, 3, 1).reshape(seen.shape) & (seen > 0)
    writing = writing[STEP:, STEP:][: len(levels), : levels.shape[1]]
    return Findings(_entries(found), found[ACROSS][cut] > 0, found[DOWN][cut] > 0, writing)


def _entries(found: Array) -> list[Entry]:
    kinds = np.exp(found[: len(EntryKind)] - found[: len(EntryKind)].max(axis=0))
    kinds /= kinds.sum(axis=0)
    cores = (kinds[EntryKind.PAPER] < 1 - LIKELY).view(np.uint8)
    _, owners, boxes, _ = cv2.connectedComponentsWithStats(cores, connectivity=4)
    entries = []
    for number, (left, top, width, height, area) in enumerate(boxes.tolist()):
        if not number or area < SMALLEST:
            continue
        rows, columns = np.nonzero(owners[top : top + height, left : left + width] == number)
        rows, columns = rows + top, columns + left
        shares = kinds[:, rows, columns].mean(axis=1)
        octaves, angle = found[OCTAVES : ANGLE + 1, rows, columns].mean(axis=1).tolist()
        tall, places = USUAL_HEIGHT * 2**octaves, 2 * np.array([columns, rows]) + 0.5 - STEP
        if np.hypot(width, height) > 1.5 * tall:  # long enough to tell its own slope
            (wide, skew), (_, high) = np.cov(places)
            angle = float(np.arctan2(2 * skew, wide - high) / 2)
        direction = np.array([np.cos(angle), np.sin(angle)])
        along = direction @ (places - (middle := places.mean(axis=1))[:, None])
        x, y = (middle + direction * (along.max() + along.min()) / 2).tolist()
        length = float(np.ptp(along)) + 2 + 2 * INSET * tall
        kind = EntryKind(1 + int(shares[1:].argmax()))
        slope = float(np.tan(np.clip(angle, -1, 1)))
        entries.append(Entry(x, y, length, tall, slope, kind, float(1 - shares[EntryKind.PAPER])))
    return entries
