"""The grains of a micrograph, found with no painting at whatever scale they have."""

from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.analysis.metallography.grains.boundaries import (
    CERTAIN,
    USUAL_INTERCEPT,
    find_boundaries,
)
from sparsegui.analysis.metallography.grains.outlines import numbered, resized_labels
from sparsegui.analysis.metallography.grains.regions import closed_grains
from sparsegui.analysis.metallography.grains.scale import guess_intercept, resized
from sparsegui.analysis.metallography.grains.verdict import doubts_about, shows_grains
from sparsegui.analysis.metallography.micrograph import Micrograph, window_of
from sparsegui.arrays import Array
from sparsegui.imaging.filters import fill_holes
from sparsegui.imaging.image import PixelSize
from sparsegui.progress import Progress, silent, span

WORKING_INTERCEPT = USUAL_INTERCEPT
MOST_ZOOM, MOST_ENLARGED = 2.5, 16e6  # pixels
SPECK = 5  # pixels at the working size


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
    labels = np.zeros(micrograph.levels.shape, np.int32)
    present = np.ones(labels.shape, bool) if micrograph.present is None else micrograph.present
    if not present.any():
        return GrainMap(labels, 0, [])
    window = window_of(cv2.boundingRect(present.astype(np.uint8)))
    picture, present = _picture(micrograph, window), present[window]
    mask, square = present.astype(np.uint8), _squared(present.shape, micrograph.pixel_size)
    intercept = guess_intercept(picture, mask, square, span(progress, 0, 0.15))
    most_zoom = np.clip(np.sqrt(MOST_ENLARGED / square.prod()), 1, MOST_ZOOM)
    working = square * min(WORKING_INTERCEPT / intercept, most_zoom)
    picture = resized(picture, working)
    found = find_boundaries(picture, twins, span(progress, 0.15, 0.75))
    grains = closed_grains(found, span(progress, 0.75, 0.85))
    seen = grains * (resized(mask, working) > 0)
    if not shows_grains(found, seen):
        return GrainMap(labels, 0, [])
    second_phase = (cv2.resize(found.second_phase, present.shape[::-1]) > CERTAIN // 2) & present
    outlined = resized_labels(grains, present.shape, span(progress, 0.85, 0.95))
    outlined *= present & ~second_phase if skip_second_phase else present
    labels[window] = numbered(outlined, max(2, SPECK * outlined.size / grains.size))
    share = np.count_nonzero(second_phase) / np.count_nonzero(present)
    return GrainMap(labels, float(share), doubts_about(found, seen, intercept))


def _picture(micrograph: Micrograph, window: tuple[slice, slice]) -> Array:
    picture, tints, present = micrograph.levels[window], micrograph.tints, micrograph.present
    if tints is not None:
        picture = np.dstack([picture, tints[window]])
    return picture if present is None else fill_holes(picture, present[window])


def _squared(shape: tuple[int, ...], pixel_size: PixelSize | None) -> Array:
    """The shape in square pixels of the same area."""
    across, down = pixel_size or (1, 1)
    return np.multiply(shape, np.sqrt([down / across, across / down]))
