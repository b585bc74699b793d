"""The grains of a micrograph, found with no painting at whatever scale they have."""

from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.analysis.metallography.grains.boundaries import (
    CERTAIN,
    USUAL_INTERCEPT,
    Boundaries,
    find_boundaries,
)
from sparsegui.analysis.metallography.grains.outlines import numbered, resized_labels
from sparsegui.analysis.metallography.grains.regions import borders, closed_grains
from sparsegui.analysis.metallography.grains.scale import guess_intercept, resized
from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.arrays import Array
from sparsegui.imaging.filters import fill_holes
from sparsegui.progress import Progress, silent, span

WORKING_INTERCEPT = USUAL_INTERCEPT
MOST_ZOOM, MOST_ENLARGED = 2.5, 16e6  # pixels
LEAST_GRAINED, SURELY_GRAINED = 0.5, 0.8
CLEAR_BORDERS = 0.72
SPECK = 5  # pixels at the working size
FEWEST_PIXELS = 8  # in a mean intercept


@dataclass(frozen=True)
class GrainMap:
    """`labels` number the connected grains from 1. They are 0 at missing pixels and in a skipped
    second phase, and everywhere if there are no grains. `doubts` are sentences for the user."""

    labels: Array
    second_phase_share: float
    doubts: list[str]


def segment_grains(
    micrograph: Micrograph,
    twins: bool = False,
    skip_second_phase: bool = False,
    progress: Progress = silent,
) -> GrainMap:
    """With `twins`, their boundaries count. Unless the second phase is skipped, a pearlite colony
    is a grain, and a pore or a nodule is shared among its neighbours."""
    shape = micrograph.levels.shape
    none = GrainMap(np.zeros(shape, np.int32), 0, [])
    present = np.ones(shape, bool) if micrograph.present is None else micrograph.present
    if not present.any():
        return none
    picture, mask, square = _picture(micrograph), present.astype(np.uint8), _square(micrograph)
    intercept = guess_intercept(picture, mask, square, span(progress, 0, 0.15))
    most_zoom = np.clip(np.sqrt(MOST_ENLARGED / square.prod()), 1, MOST_ZOOM)
    working = square * min(WORKING_INTERCEPT / intercept, most_zoom)
    found = find_boundaries(resized(picture, working), twins, span(progress, 0.15, 0.75))
    seen = resized(mask, working) > 0
    if not seen.any() or found.grained[seen].mean() < LEAST_GRAINED * CERTAIN:
        return none
    grains = closed_grains(found, span(progress, 0.75, 0.85))
    doubts = _doubts(found, grains, seen, intercept)
    labels = resized_labels(grains, shape, span(progress, 0.85, 0.95))
    second_phase = (cv2.resize(found.second_phase, shape[::-1]) > CERTAIN / 2) & present
    labels *= present & ~second_phase if skip_second_phase else present
    labels = numbered(labels, max(2, SPECK * labels.size / grains.size))
    return GrainMap(labels, float(second_phase.sum() / present.sum()), doubts)


def _picture(micrograph: Micrograph) -> Array:
    levels, tints, present = micrograph.levels, micrograph.tints, micrograph.present
    picture = levels if tints is None else np.dstack([levels, tints])
    return picture if present is None else fill_holes(picture, present)


def _square(micrograph: Micrograph) -> Array:
    """The picture's shape in square pixels of the same area."""
    across, down = micrograph.pixel_size or (1, 1)
    return np.multiply(micrograph.levels.shape, np.sqrt([down / across, across / down]))


def _doubts(found: Boundaries, grains: Array, seen: Array, intercept: float) -> list[str]:
    doubts = []
    pairs, strengths = borders(grains * seen, found.near)
    strengths = strengths[pairs.all(0)]
    if found.grained[seen].mean() < SURELY_GRAINED * CERTAIN:
        doubts.append("Parts of the picture do not look like grains. Check the outlines.")
    elif len(strengths) and strengths.mean() < CLEAR_BORDERS * CERTAIN:
        doubts.append("Many boundaries are faint or broken. Check the outlines.")
    if intercept < FEWEST_PIXELS:
        doubts.append(
            "The grains are only a few pixels wide, so the smallest are missed. "
            "Use a higher magnification."
        )
    return doubts
