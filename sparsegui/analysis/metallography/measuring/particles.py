"""The size and shape of separate regions: particles, pores or grains."""

from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.analysis.metallography.measuring.necks import split_at_necks
from sparsegui.arrays import Array
from sparsegui.imaging.filters import rim_of
from sparsegui.imaging.image import PixelSize
from sparsegui.kernels import kernel
from sparsegui.progress import Pause, go_on

SMALLEST_PIXELS = 5.0  # across: anything less has no shape, and may be dust or noise
# A region reaches past its outermost pixel centres, the further the narrower it is. In pixels,
# that is its width to this power: fitted to digital discs 2 to 100 pixels across.
REACH_POWER = -0.55


@dataclass(frozen=True)
class Particles:
    """One entry a whole particle. `centres` are x and y in pixels; the rest is to scale.

    `numbers` are their labels, and `cut_numbers` those of the ones that touch an edge. The axes
    are those of the ellipse with the same second moments. `ferets` are the largest dimensions.
    """

    numbers: Array
    centres: Array
    areas: Array
    long_axes: Array
    short_axes: Array
    ferets: Array
    cut_numbers: Array

    @property
    def cut(self) -> int:
        return len(self.cut_numbers)

    @property
    def diameters(self) -> Array:
        """Of the circle with the same area."""
        return 2 * np.sqrt(self.areas / np.pi)

    @property
    def aspect_ratios(self) -> Array:
        return self.long_axes / self.short_axes

    @property
    def roundness(self) -> Array:
        """The area over that of a circle as wide as the largest dimension."""
        return np.minimum(1, (self.diameters / self.ferets) ** 2)


def default_smallest(spacing: PixelSize) -> float:
    """The least size worth counting, in the units of `spacing`."""
    return SMALLEST_PIXELS * max(spacing)


def separate(mask: Array, spacing: PixelSize, split: bool, pause: Pause = go_on) -> Array:
    """Number the regions of a mask from 1. Pixels that touch at a corner belong together.

    With `split`, round bodies that meet at a neck get a number each.
    """
    count, labels = cv2.connectedComponents(mask.astype(np.uint8), connectivity=8)
    return split_at_necks(labels, spacing, pause) if split and count > 1 else labels


def measure_particles(
    labels: Array, field: Array | None, spacing: PixelSize, smallest: float
) -> Particles:
    """Measure the particles whose largest dimension is at least `smallest`. Label 0 is none.

    Pixels outside the mask `field` belong to none, and cut the particles that they touch.
    """
    labels = np.ascontiguousarray(labels if field is None else labels * field, np.int32)
    count = int(labels.max()) + 1
    sums, tops, heights = _moments(labels, count)
    numbers = np.flatnonzero(heights)
    pixels = sums[numbers, 0]
    x, y, xx, yy, xy = sums[numbers, 1:].T / pixels
    width, height = spacing
    # A pixel is no point: it adds a twelfth.
    wide, tall = (xx - x**2 + 1 / 12) * width**2, (yy - y**2 + 1 / 12) * height**2
    middle, gap = (wide + tall) / 2, np.hypot((wide - tall) / 2, (xy - x * y) * width * height)
    long_axes, short_axes = 4 * np.sqrt(middle + gap), 4 * np.sqrt(middle - gap)
    side = np.sqrt(width * height)
    ferets = _spans(labels, tops, heights, float(width), float(height))[numbers]
    ferets += side * (short_axes / side) ** REACH_POWER
    ferets = np.maximum(ferets, 2 * side * np.sqrt(pixels / np.pi))
    cut = _at_edge(labels, field, count)[numbers]
    counted = ferets >= smallest
    whole = counted & ~cut
    return Particles(
        numbers[whole],
        np.column_stack([x, y])[whole],
        pixels[whole] * (width * height),
        long_axes[whole],
        short_axes[whole],
        ferets[whole],
        numbers[counted & cut],
    )


def without_specks(mask: Array, smallest: int, connectivity: int = 8) -> Array:
    _, owners, sizes, _ = _regions(mask, connectivity)
    return mask & (sizes[:, cv2.CC_STAT_AREA] >= smallest)[owners]


def _regions(mask: Array, connectivity: int) -> tuple[int, Array, Array, Array]:
    return cv2.connectedComponentsWithStats(mask.astype(np.uint8), connectivity=connectivity)


def _at_edge(labels: Array, field: Array | None, count: int) -> Array:
    cut = np.zeros(count, bool)
    cut[labels[[0, -1]]] = cut[labels[:, [0, -1]]] = True
    if field is not None:
        cut[labels[rim_of(field, 1)]] = True
    return cut


@kernel()
def _moments(labels: Array, count: int) -> tuple[Array, Array, Array]:
    """For each label: the sums of 1, x, y, x², y² and xy, its top row, and its height."""
    sums = np.zeros((count, 6))
    tops, heights = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            label = labels[y, x]
            if label > 0:
                if heights[label] == 0:
                    tops[label] = y
                heights[label] = y - tops[label] + 1
                for column, term in enumerate((1, x, y, x * x, y * y, x * y)):
                    sums[label, column] += term
    return sums, tops, heights


@kernel()
def _spans(labels: Array, tops: Array, heights: Array, width: float, height: float) -> Array:
    """The greatest distance between two pixel centres of each label."""
    starts = np.cumsum(heights) - heights
    ends = np.full((2, heights.sum()), -1, np.int32)  # the first and last column in each row
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            label = labels[y, x]
            if label > 0:
                row = starts[label] + y - tops[label]
                if ends[0, row] < 0:
                    ends[0, row] = x
                ends[1, row] = x
    spans = np.zeros(len(heights))
    for label in np.flatnonzero(heights):
        rows = slice(starts[label], starts[label] + heights[label])
        lefts, rights = ends[0, rows], ends[1, rows]
        corners = _convex_side(rights, 1)
        for first in _convex_side(lefts, -1):
            for second in corners:
                across, down = (rights[second] - lefts[first]) * width, (second - first) * height
                spans[label] = max(spans[label], across**2 + down**2)
    return np.sqrt(spans)


@kernel()
def _convex_side(columns: Array, outwards: int) -> Array:
    """The rows in which one side of an outline has the corners of its convex hull."""
    rows, count = np.empty(len(columns), np.int64), 0
    for row in range(len(columns)):
        if columns[row] < 0:
            continue
        while count > 1:
            first, last = rows[count - 2], rows[count - 1]
            bulge = (columns[last] - columns[first]) * (row - first)
            if outwards * (bulge - (columns[row] - columns[first]) * (last - first)) > 0:
                break
            count -= 1
        rows[count] = row
        count += 1
    return rows[:count]
