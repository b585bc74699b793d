"""Splits round bodies that touch, and leaves flakes, worms and networks whole.

Each hill of the distance to the outline is a body, and each pass between two hills a neck.
"""

import cv2
import numpy as np
from scipy import ndimage, sparse

from sparsegui.arrays import Array
from sparsegui.imaging.image import PixelSize
from sparsegui.kernels import kernel
from sparsegui.progress import Pause

WIDEST_NECK = 0.9  # of the smaller body's width
LEAST_DIP = 0.9  # pixels from a body's radius down to its neck's: less is a ragged outline
LEAST_RADIUS = 2.5  # pixels
LEAST_SHARE = 0.25  # of its neighbour's radius: a smaller body is a bump, unless it barely touches
# How much of a body its largest disc fills: 0.79 of a square, and half of a 2:1 ellipse. Between
# rough bodies only a narrow neck is believed. Set on one field of ductile iron.
LEAST_FILL, SMOOTH_FILL, ROUGH_NECK = 0.55, 0.9, 0.35
FURTHEST = 1.35  # between the centres of round bodies that touch, over the sum of their radii
MOST_NECK = 0.55  # of a round body's outline; the pockets of a matrix are open on all sides
MOSTLY = 0.6  # of a region's area is in round bodies that touch, or else it stays whole


def split_at_necks(regions: Array, spacing: PixelSize, pause: Pause) -> Array:
    """Split regions that meet at a neck.

    `regions` are labelled, with 0 for the background. They are numbered anew.
    """
    if regions.all():
        return regions
    steps = np.divide(spacing, max(spacing))
    pause()
    depths = _depths(regions > 0, steps)
    pause()
    hills, peaks = _hills(depths)
    passes, heights = _passes(hills, depths)
    order = np.argsort(-heights, kind="stable")
    passes, heights = passes[order], heights[order]
    radii = depths.ravel()[peaks]
    bodies = _bodies(passes, heights, radii)

    pause()
    pairs = np.sort(bodies[passes[:, :2]], axis=1)
    _, widest = np.unique(pairs[:, 0] * len(peaks) + pairs[:, 1], return_index=True)
    widest = widest[pairs[widest, 0] != pairs[widest, 1]]
    pairs, places, heights = pairs[widest], passes[widest, 2], heights[widest]
    centres = np.column_stack(np.divmod(peaks, regions.shape[1])[::-1]) * steps
    areas = np.bincount(bodies, np.bincount(hills[hills > 0], minlength=len(peaks)), len(peaks))
    areas *= steps.prod()
    corner = np.subtract(regions.shape[::-1], 1) * steps
    whole = np.minimum(centres, corner - centres).min(axis=1) >= radii - 1
    cuts = _cuts(pairs, heights, centres, radii, areas, regions.ravel()[peaks], whole)
    if not cuts.any():
        return regions

    pause()
    joined = pairs[~cuts].T
    links = sparse.coo_array((np.ones(joined.shape[1]), tuple(joined)), (len(peaks),) * 2)
    groups = sparse.csgraph.connected_components(links, directed=False)[1][bodies]
    numbers = np.unique(groups, return_inverse=True)[1].astype(np.int32)
    labels = numbers[hills]
    across = np.diff(centres[pairs[cuts]], axis=1)[:, 0] * steps
    _straighten(labels, numbers[pairs[cuts]], places[cuts], heights[cuts] / steps.min(), across)
    return labels


def _depths(mask: Array, steps: Array) -> Array:
    if steps[0] == steps[1]:
        return cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return ndimage.distance_transform_edt(mask, steps[::-1]).astype(np.float32)


def _cuts(
    pairs: Array,
    necks: Array,
    centres: Array,
    radii: Array,
    areas: Array,
    regions: Array,
    whole: Array,
) -> Array:
    """Which pairs of neighbouring bodies are parted.

    Only `whole` bodies, which the picture's edge does not cut, show what kind a region is.
    """
    fills = (np.pi * radii[pairs] ** 2 / areas[pairs]).min(axis=1)
    widest = np.interp(fills, [LEAST_FILL, SMOOTH_FILL], [ROUGH_NECK, WIDEST_NECK])
    narrow = necks <= widest * radii[pairs].min(axis=1)
    apart = np.linalg.norm(np.diff(centres[pairs], axis=1)[:, 0], axis=1)
    touch = narrow & (fills >= LEAST_FILL) & (apart <= FURTHEST * radii[pairs].sum(axis=1))
    touching = np.zeros(len(radii), bool)
    touching[pairs[touch]] = True
    arcs = np.arcsin((necks[:, None] / radii[pairs]).clip(max=1)) / np.pi
    free = np.bincount(pairs.ravel(), arcs.ravel(), len(radii)) < MOST_NECK
    clusters = np.bincount(regions, areas * whole * ((touching & free) - MOSTLY)) > 0
    return clusters[regions[pairs[:, 0]]] & narrow & touching[pairs].any(axis=1)


@kernel()
def _hills(depths: Array) -> tuple[Array, Array]:
    """Each pixel's hill, from 1, by steepest ascent; and the flat index of each hill's peak."""
    height, width = depths.shape
    hills = np.zeros(depths.size, np.int32)  # at first, minus one less the index of the next step
    peaks = [0]
    for y in range(height):
        for x in range(width):
            if depths[y, x] > 0:
                best, steepest = y * width + x, 0.0
                for row in range(max(y - 1, 0), min(y + 2, height)):
                    for column in range(max(x - 1, 0), min(x + 2, width)):
                        slope = depths[row, column] - depths[y, x]
                        slope *= 1.0 if row == y or column == x else 0.7071
                        if slope >= steepest:  # a tie goes to the later pixel, so no path loops
                            best, steepest = row * width + column, slope
                if best == y * width + x:
                    hills[best] = len(peaks)
                    peaks.append(best)
                else:
                    hills[y * width + x] = -1 - best
    for start in range(len(hills)):
        top = place = start
        while hills[top] < 0:
            top = -1 - hills[top]
        while hills[place] < 0:
            step = -1 - hills[place]
            hills[place], place = hills[top], step
    return hills.reshape(depths.shape), np.array(peaks)


@kernel()
def _passes(hills: Array, depths: Array) -> tuple[Array, Array]:
    """For every two hills that meet: their numbers and the highest place between; its height."""
    height, width = hills.shape
    count, highest = int(hills.max()) + 1, {0: (0.0, 0)}  # the first entry only gives the types
    for y in range(height):
        for x in range(width):
            own = hills[y, x]
            if own == 0:
                continue
            for row, column in ((y, x + 1), (y + 1, x - 1), (y + 1, x), (y + 1, x + 1)):
                if row < height and 0 <= column < width and 0 < hills[row, column] != own:
                    pair = min(own, hills[row, column]) * count + max(own, hills[row, column])
                    level = 1.0 * min(depths[y, x], depths[row, column])
                    if pair not in highest or level > highest[pair][0]:
                        highest[pair] = level, y * width + x
    passes, heights = np.empty((len(highest), 3), np.int64), np.empty(len(highest))
    for index, (pair, (level, place)) in enumerate(highest.items()):
        passes[index], heights[index] = (pair // count, pair % count, place), level
    return passes[1:], heights[1:]


@kernel()
def _bodies(passes: Array, heights: Array, radii: Array) -> Array:
    """The highest hill of the body that each hill is part of. Passes come highest first."""
    owners = np.arange(len(radii))
    for index, neck in enumerate(heights):
        large, small = _root(owners, passes[index, 0]), _root(owners, passes[index, 1])
        if radii[small] > radii[large]:
            large, small = small, large
        radius = radii[small]
        widest = WIDEST_NECK * min(1.0, radius / (LEAST_SHARE * radii[large])) ** 2 * radius
        if radius < LEAST_RADIUS or neck > min(widest, radius - LEAST_DIP):
            owners[small] = large
    return np.array([_root(owners, hill) for hill in range(len(radii))])


@kernel()
def _root(owners: Array, hill: int) -> int:
    while owners[hill] != hill:
        owners[hill] = owners[owners[hill]]
        hill = owners[hill]
    return hill


@kernel()
def _straighten(labels: Array, pairs: Array, places: Array, necks: Array, across: Array) -> None:
    """Ascent over a grid bends a cut: lay it square to the line between the two centres."""
    height, width = labels.shape
    for index, (first, second) in enumerate(pairs):
        y, x = divmod(places[index], width)
        reach = int(necks[index]) + 1
        for row in range(max(y - reach, 0), min(y + reach + 1, height)):
            for column in range(max(x - reach, 0), min(x + reach + 1, width)):
                if labels[row, column] == first or labels[row, column] == second:
                    along = (column - x) * across[index, 0] + (row - y) * across[index, 1]
                    labels[row, column] = second if along > 0 else first
