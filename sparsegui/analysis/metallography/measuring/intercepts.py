"""Sizes from intercepts. Every row and every column of pixels is a test line."""

import math
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from scipy import ndimage
from skimage.morphology import skeletonize

from sparsegui.analysis.metallography.measuring.measurement import Lines
from sparsegui.analysis.metallography.measuring.particles import without_specks
from sparsegui.analysis.metallography.measuring.quantities import G_A_DECADE_OF_INTERCEPT
from sparsegui.arrays import Array
from sparsegui.imaging.image import PixelSize
from sparsegui.progress import Progress

DRAWN_LINES = 4  # each way
CIRCLES = (0.95, 0.95 * 2 / 3, 0.95 / 3)  # their diameters, as shares of the field's shorter side
GRAZE = 2  # steps
CIRCLE_STEP = 1.5  # pixels: finer steps would cross a boundary's staircase again and again
HERE, NEXT = slice(None, -1), slice(1, None)


@dataclass(frozen=True)
class Intercepts:
    """`pixels` of test line and `counts` of intercepts: along the rows, then along the columns."""

    pixels: Array
    counts: Array
    lines: Lines

    def mean(self, spacing: PixelSize) -> float | None:
        """Both directions weigh the same, whatever the shape of the pixels."""
        if not (self.counts.any() and self.pixels.all()):
            return None
        return float(2 / (self.counts / (self.pixels * spacing)).sum())

    def mean_along(self, axis: int, spacing: PixelSize) -> float | None:
        count = self.counts[axis]
        return float(self.pixels[axis] * spacing[axis] / count) if count else None


def grain_size_number(mean_intercept: float) -> float:
    """G, for an intercept in µm."""
    return G_A_DECADE_OF_INTERCEPT * math.log10(mean_intercept / 1000) - 3.288


def region_intercepts(regions: Array, field: Array) -> Intercepts:
    """The intercepts through numbered regions, or a mask. Entering and leaving each count half."""
    ends = [
        _ends(lines[:, HERE], lines[:, NEXT], known[:, HERE] & known[:, NEXT])
        for lines, known in ((regions, field), (regions.T, field.T))
    ]
    return _tally(regions > 0, field, ends)


def phase_intercepts(phase: Array, field: Array, smallest: int) -> Intercepts:
    return region_intercepts(_cleaned(phase, field, smallest), field)


def boundary_intercepts(
    boundaries: Array, field: Array, smallest: int, progress: Progress
) -> Intercepts:
    """The intercepts between etched boundaries, whose width belongs to the grains beside them."""
    progress(0, "Measuring")
    boundaries = _cleaned(boundaries, field, smallest)
    progress(0.1, "Measuring")
    _, grains = cv2.connectedComponents((field & ~boundaries).astype(np.uint8), connectivity=4)
    nearest = ndimage.distance_transform_edt(
        grains == 0, return_distances=False, return_indices=True
    )
    progress(0.3, "Measuring")
    planes, ends = (grains[tuple(nearest)], boundaries, skeletonize(boundaries), field), []
    for done, lines in ((0.6, planes), (0.8, [each.T for each in planes])):
        progress(done, "Measuring")
        ends.append(_crossings(*lines) * np.uint8(2))
    return _tally(field, field, ends)


def circle_intercepts(
    regions: Array, field: Array, spacing: PixelSize
) -> tuple[float | None, Lines]:
    """The mean intercept on three concentric circles, which favour no direction."""
    left, top, width, height = cv2.boundingRect(field.view(np.uint8))
    across, middle = (
        min(width * spacing[0], height * spacing[1]),
        (left + width / 2, top + height / 2),
    )
    length, count, segments, crossings = 0.0, 0.0, [], []
    for radius in (share * across / 2 for share in CIRCLES):
        steps = math.ceil(2 * math.pi * radius / (CIRCLE_STEP * max(spacing)))
        angles = np.linspace(0, 2 * math.pi, steps + 1)
        path = middle + radius * np.column_stack([np.cos(angles), np.sin(angles)]) / spacing
        columns, rows = path.astype(int).T
        met, known = _without_grazes(regions[rows, columns]), field[rows, columns]
        valid = known[HERE] & known[NEXT]
        ends, inside = _ends(met[HERE], met[NEXT], valid), valid & (met[HERE] > 0)
        length += np.count_nonzero(inside) * 2 * math.pi * radius / steps
        count += ends.sum() / 2
        segments.append(np.hstack([path[HERE], path[NEXT]])[inside])
        crossings.append(((path[HERE] + path[NEXT]) / 2)[ends > 0])
    lines = Lines(np.concatenate(segments), np.concatenate(crossings))
    return float(length / count) if count else None, lines


def _without_grazes(met: Array) -> Array:
    """A circle that runs along a stepped outline crosses it again and again."""
    for length in range(1, GRAZE + 1):
        starts = np.flatnonzero(met[: -length - 1] == met[length + 1 :])
        for offset in range(1, length + 1):
            met[starts + offset] = met[starts]
    return met


def elongation(regions: Array, field: Array, spacing: PixelSize) -> float | None:
    """The mean intercept along the grains over that across them, whichever way they lie.

    In stretched grains, the squared intercepts a step are a quadratic form of the step.
    """
    steps = {
        (1, 0): (np.s_[:, HERE], np.s_[:, NEXT]),
        (0, 1): (np.s_[HERE, :], np.s_[NEXT, :]),
        (1, 1): (np.s_[HERE, HERE], np.s_[NEXT, NEXT]),
        (1, -1): (np.s_[NEXT, HERE], np.s_[HERE, NEXT]),
    }
    terms, squares = [], []
    for step, (here, there) in steps.items():
        valid, (x, y) = field[here] & field[there], (step[0] * spacing[0], step[1] * spacing[1])
        crossed = np.count_nonzero((regions[here] != regions[there]) & valid)
        terms.append([x * x, 2 * x * y, y * y])
        squares.append((crossed / max(1, int(np.count_nonzero(valid)))) ** 2)
    wide, skew, tall = np.linalg.lstsq(np.array(terms), np.array(squares))[0]
    least, most = np.linalg.eigvalsh([[wide, skew], [skew, tall]])
    return math.sqrt(most / least) if least > 0 else None


def _ends(here: Array, there: Array, valid: Array) -> Array:
    """How many intercepts end between two neighbours: none, one or two."""
    return ((here != there) & valid) * np.add(here > 0, there > 0, dtype=np.uint8)


def _cleaned(mask: Array, field: Array, smallest: int) -> Array:
    return field & ~without_specks(~without_specks(mask, smallest), smallest, connectivity=4)


def _crossings(grains: Array, boundaries: Array, spine: Array, field: Array) -> Array:
    """Between which neighbours in a row a boundary is crossed.

    Where a gap in the etching joins two grains, crossing the boundary's spine counts all the same.
    """
    valid = field[:, NEXT] & field[:, HERE]
    changes = (grains[:, NEXT] != grains[:, HERE]) & valid
    along_rows = [[0, 0, 0], [1, 1, 1], [0, 0, 0]]
    runs, count = ndimage.label((boundaries[:, NEXT] | boundaries[:, HERE]) & valid, along_rows)
    settled, framed = np.zeros(count + 1, bool), np.pad(valid, ((0, 0), (1, 1)))
    # A run that reaches the field's edge may hide a grain that lies outside.
    settled[0] = settled[runs[changes | ~(framed[:, 2:] & framed[:, :-2])]] = True
    rows, columns = np.nonzero(spine[:, NEXT] & ~settled[runs])
    _, first = np.unique(runs[rows, columns], return_index=True)
    changes[rows[first], columns[first]] = True
    return changes


def _tally(inside: Array, field: Array, ends: list[Array]) -> Intercepts:
    pixels, segments, crossings = [], [], []
    for axis, (lines, known) in enumerate(((inside, field), (inside.T, field.T))):
        # Lines run from the centre of the first pixel to that of the last, like the changes.
        halves = (lines[:, a] & known[:, b] for a, b in pairwise([HERE, NEXT, HERE]))
        pixels.append(sum(map(np.count_nonzero, halves)) / 2)
        used = np.flatnonzero(known.any(axis=1))
        drawn = used[((np.arange(DRAWN_LINES) + 0.5) * len(used) / DRAWN_LINES).astype(int)]
        order = slice(None, None, -1 if axis else 1)
        line, place = np.nonzero(np.diff(lines[drawn], prepend=False, append=False))
        segments.append(np.column_stack([place, drawn[line] + 0.5][order]).reshape(-1, 4))
        line, place = np.nonzero(ends[axis][drawn])
        crossings.append(np.column_stack([place + 1, drawn[line] + 0.5][order]))
    counts = np.array([each.sum() / 2 for each in ends])
    drawing = Lines(np.concatenate(segments), np.concatenate(crossings))
    return Intercepts(np.array(pixels), counts, drawing)
