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
from sparsegui.analysis.metallography.grains.scale import Size, guess_size, resized
from sparsegui.analysis.metallography.grains.verdict import doubts_about, mounting, shows_grains
from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.arrays import Array, window_of
from sparsegui.imaging.filters import fill_holes
from sparsegui.imaging.image import PixelSize
from sparsegui.progress import Progress, silent, span

MOST_ZOOM, MOST_ENLARGED = 2.5, 16e6  # pixels
LONGEST, MOST_SQUEEZE = 1.25, 3  # grains of a greater aspect are squeezed
SPECK = 5  # pixels at the working size


@dataclass(frozen=True)
class GrainMap:
    """`labels` number the connected grains from 1. They are 0 at missing pixels, on the mount, in a
    skipped second phase, and everywhere if there are no grains. `doubts` are for the user."""

    labels: Array
    second_phase_share: float
    doubts: list[str]


def segment_grains(
    micrograph: Micrograph,
    twins: bool = False,
    skip_second_phase: bool = False,
    progress: Progress = silent,
) -> GrainMap:
    """Find and number a micrograph's grains.

    With `twins`, their boundaries count. Unless the second phase is skipped, a pearlite colony is a
    grain, and a pore or a nodule is shared among its neighbours.
    """
    labels = np.zeros(micrograph.levels.shape, np.int32)
    present = np.ones(labels.shape, bool) if micrograph.present is None else micrograph.present
    if not present.any():
        return GrainMap(labels, 0, [])
    left, top, width, height = cv2.boundingRect(present.astype(np.uint8))
    window = window_of((left, top, width, height))
    picture, present = _picture(micrograph, window), present[window]
    mask, square = present.astype(np.uint8), _squared(present.shape, micrograph.pixel_size)
    size = guess_size(picture, mask, square, span(progress, 0, 0.15))
    working = _working_shape(square, size)
    picture = resized(picture, working)
    found = find_boundaries(picture, twins, span(progress, 0.15, 0.75))
    grains = closed_grains(found, span(progress, 0.75, 0.85))
    mount = mounting(found, grains, np.atleast_3d(picture)[..., 0])
    seen = grains * (resized(mask, working) > 0) * ~mount[grains]
    if not shows_grains(found, seen):
        return GrainMap(labels, 0, [])
    outlined = resized_labels(grains, present.shape, span(progress, 0.85, 0.95))
    if mount.any():
        present = present & ~mount[outlined]
    second_phase = (cv2.resize(found.second_phase, present.shape[::-1]) > CERTAIN // 2) & present
    outlined *= present & ~second_phase if skip_second_phase else present
    labels[window] = numbered(outlined, max(2, SPECK * outlined.size / grains.size))
    share = np.count_nonzero(second_phase) / np.count_nonzero(present)
    doubts = doubts_about(found, seen, size.intercept)
    if mount.any():
        doubts.append("An area at the edge looks like the mount, and is left out.")
    return GrainMap(labels, float(share), doubts)


def _working_shape(square: Array, size: Size) -> Array:
    """That at which the grains have the size that the network knows best, and are not long."""
    most_zoom = np.clip(np.sqrt(MOST_ENLARGED / square.prod()), 1, MOST_ZOOM)
    excess = size.aspect / np.clip(size.aspect, 1 / LONGEST, LONGEST)
    squeeze = np.sqrt(np.clip(excess, 1 / MOST_SQUEEZE, MOST_SQUEEZE))
    return square * [squeeze, 1 / squeeze] * min(USUAL_INTERCEPT / size.intercept, most_zoom)


def _picture(micrograph: Micrograph, window: tuple[slice, slice]) -> Array:
    picture, tints, present = micrograph.levels[window], micrograph.tints, micrograph.present
    if tints is not None:
        picture = np.dstack([picture, tints[window]])
    return picture if present is None else fill_holes(picture, present[window])


def _squared(shape: tuple[int, ...], pixel_size: PixelSize | None) -> Array:
    """The shape in square pixels of the same area."""
    across, down = pixel_size or (1, 1)
    return np.multiply(shape, np.sqrt([down / across, across / down]))
