"""Grain size from intercepts. Every row and every column of pixels is a test line."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage
from skimage.morphology import skeletonize

from sparsegui.analysis.metallography.measuring.particles import without_specks
from sparsegui.arrays import Array
from sparsegui.imaging.image import PixelSize
from sparsegui.progress import Progress

DRAWN_LINES = 8  # each way


@dataclass(frozen=True)
class Intercepts:
    """`lengths` of test line and `counts` of intercepts: along the rows, then along the columns.

    A few lines are kept to be drawn: `segments` as x, y, x, y and the `crossings` as x, y.
    """

    lengths: Array
    counts: Array
    segments: Array
    crossings: Array

    @property
    def mean(self) -> float | None:
        return float(self.lengths.sum() / self.counts.sum()) if self.counts.any() else None

    def mean_along(self, axis: int) -> float | None:
        return float(self.lengths[axis] / self.counts[axis]) if self.counts[axis] else None


def grain_size_number(mean_intercept: float) -> float:
    """G, for an intercept in µm."""
    return -6.6439 * math.log10(mean_intercept / 1000) - 3.288


def phase_intercepts(
    phase: Array, field: Array, spacing: PixelSize, smallest: int, progress: Progress
) -> Intercepts:
    """Through the regions of one phase. Entering and leaving each count half."""
    progress(0, "Measuring")
    phase = _cleaned(phase, field, smallest)
    progress(0.6, "Measuring")
    changes = [
        (lines[:, 1:] != lines[:, :-1]) & known[:, 1:] & known[:, :-1]
        for lines, known in ((phase, field), (phase.T, field.T))
    ]
    return _tally(phase, changes, 0.5, spacing)


def grain_intercepts(
    boundaries: Array, field: Array, spacing: PixelSize, smallest: int, progress: Progress
) -> Intercepts:
    """Between etched boundaries, whose width belongs to the grains on either side."""
    progress(0, "Measuring")
    boundaries = _cleaned(boundaries, field, smallest)
    progress(0.1, "Measuring")
    _, grains = cv2.connectedComponents((field & ~boundaries).astype(np.uint8), connectivity=4)
    nearest = ndimage.distance_transform_edt(
        grains == 0, return_distances=False, return_indices=True
    )
    progress(0.3, "Measuring")
    planes, changes = (grains[tuple(nearest)], boundaries, skeletonize(boundaries), field), []
    for done, lines in ((0.6, planes), (0.8, [each.T for each in planes])):
        progress(done, "Measuring")
        changes.append(_crossings(*lines))
    return _tally(field, changes, 1, spacing)


def _cleaned(mask: Array, field: Array, smallest: int) -> Array:
    return field & ~without_specks(~without_specks(mask, smallest), smallest, connectivity=4)


def _crossings(grains: Array, boundaries: Array, spine: Array, field: Array) -> Array:
    """Between which neighbours in a row a boundary is crossed.

    Where a gap in the etching joins two grains, crossing the boundary's spine counts all the same.
    """
    valid = field[:, 1:] & field[:, :-1]
    changes = (grains[:, 1:] != grains[:, :-1]) & valid
    along_rows = [[0, 0, 0], [1, 1, 1], [0, 0, 0]]
    runs, count = ndimage.label((boundaries[:, 1:] | boundaries[:, :-1]) & valid, along_rows)
    settled = np.zeros(count + 1, bool)
    # A run that reaches the end of its row may hide a grain that lies outside the field.
    settled[np.concatenate([[0], runs[changes], runs[:, 0], runs[:, -1]])] = True
    rows, columns = np.nonzero(spine[:, 1:] & ~settled[runs])
    _, first = np.unique(runs[rows, columns], return_index=True)
    changes[rows[first], columns[first]] = True
    return changes


def _tally(inside: Array, changes: list[Array], worth: float, spacing: PixelSize) -> Intercepts:
    lengths, segments, crossings = [], [], []
    for axis, (lines, change) in enumerate(zip((inside, inside.T), changes, strict=True)):
        # Lines run from the centre of the first pixel to that of the last, like the changes.
        ends = np.count_nonzero(lines[:, [0, -1]]) / 2
        lengths.append((np.count_nonzero(lines) - ends) * spacing[axis])
        drawn = ((np.arange(DRAWN_LINES) + 0.5) * len(lines) / DRAWN_LINES).astype(int)
        order = slice(None, None, -1 if axis else 1)
        line, place = np.nonzero(np.diff(lines[drawn], prepend=False, append=False))
        segments.append(np.column_stack([place, drawn[line] + 0.5][order]).reshape(-1, 4))
        line, place = np.nonzero(change[drawn])
        crossings.append(np.column_stack([place + 1, drawn[line] + 0.5][order]))
    counts = worth * np.array([np.count_nonzero(each) for each in changes])
    return Intercepts(
        np.array(lengths), counts, np.concatenate(segments), np.concatenate(crossings)
    )
