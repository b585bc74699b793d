"""A first look at a page: how large its writing is, and whether it lies on its side."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from sparsegui.analysis.digits.page.entries import Entry, EntryKind
from sparsegui.analysis.digits.page.finder import find_entries
from sparsegui.analysis.digits.page.outputs import USUAL_HEIGHT
from sparsegui.arrays import Array
from sparsegui.imaging.filters import zoomed
from sparsegui.progress import Progress, reporting, silent

SMALLEST_SIDE, LARGEST_AREA = 12, 6e6  # pixels, of a level of the pyramid
WORTH = {EntryKind.NUMBER: 1, EntryKind.PRINTED_NUMBER: 0.1, EntryKind.PRINTED_WORD: 0.02}
SAMPLE = 320  # pixels a side
TRUSTED = 0.8  # octaves from the usual height, as a sigma
PLENTY, SOME = 12, 3  # about so many plain digits settle it; or, with a finer look, so many


@dataclass(frozen=True)
class Glance:
    """`levels` are the page, resized and perhaps turned. `to_image` takes their pixels back."""

    levels: Array
    to_image: Array
    entries: list[Entry]
    merit: float
    height: float


def survey_page(levels: Array, progress: Progress, upright: bool = False) -> Glance | None:
    """Look at a page at several sizes, and give the best glance.

    From the coarsest level on, until the writing is large enough to have been seen well.
    """
    deepest = max(0, int(np.log2(min(levels.shape) / SMALLEST_SIDE)))
    zooms = [2.0**-at for at in range(deepest, -1, -1) if levels.size / 4**at <= LARGEST_AREA]
    glances = []
    for zoom in reporting(zooms, progress, "Finding the writing"):
        small, back = zoomed(levels, zoom)
        glances.append(_glance(small, back, 1))
        if not upright and max(each.merit for each in glances) < PLENTY:
            turn = np.array([[0, -1, small.shape[1] - 1], [1, 0, 0], [0, 0, 1]])
            glances.append(_glance(np.rot90(small).copy(), back @ turn, 0.5))
        best = max(glances, key=lambda each: each.merit)
        size = best.height * zoom * _scale(best) / USUAL_HEIGHT
        if (best.merit > PLENTY and size > 0.75) or (best.merit > SOME and size > 1.5):
            break
        if best.merit > 4 * PLENTY and zoom < 1 and small.size > SAMPLE**2 / 2:
            return replace(best, height=_true_height(best, levels))
    return max((each for each in glances if each.merit), key=lambda at: at.merit, default=None)


def _true_height(glance: Glance, levels: Array) -> float:
    """Small writing looks larger than it is, so a part of it is seen at twice the size."""
    places = np.array([(at.x, at.y) for at in glance.entries if at.kind in WORTH])
    middle = places[np.abs(places - np.median(places, axis=0)).sum(axis=1).argmin()]
    finer, back = zoomed(levels, 2 / _scale(glance))
    left, top = middle - SAMPLE / 4
    to_finer = np.linalg.inv(back) @ glance.to_image @ [[0.5, 0, left], [0, 0.5, top], [0, 0, 1]]
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    part = cv2.warpAffine(finer, to_finer[:2], (SAMPLE, SAMPLE), None, flags, cv2.BORDER_REPLICATE)
    closer = _glance(part, back @ to_finer, 1)
    return closer.height / 2 if closer.merit > SOME else glance.height


def _scale(glance: Glance) -> float:
    return float(np.sqrt(abs(np.linalg.det(glance.to_image))))


def _glance(levels: Array, to_image: Array, prior: float) -> Glance:
    entries = find_entries(levels, silent).entries
    heights = np.array([each.height for each in entries])
    worths = [WORTH.get(at.kind, 0) * at.sureness**6 * at.width / at.height for at in entries]
    weights = worths * np.exp(-0.5 * (np.log2(heights / USUAL_HEIGHT) / TRUSTED) ** 2)
    if not weights.any():
        return Glance(levels, to_image, entries, 0, USUAL_HEIGHT)
    height = np.quantile(heights, 0.5, weights=weights, method="inverted_cdf")
    return Glance(levels, to_image, entries, prior * float(weights.sum()), float(height))
