"""From evidence at each pixel to whole regions with tight outlines."""

import cv2
import numpy as np
from scipy.ndimage import find_objects

from sparsegui.analysis.change.comparing.evidence import Evidence
from sparsegui.arrays import Array
from sparsegui.progress import Progress, reporting

WEAK = 0.55  # of the threshold: this much belongs to a region that it touches
OF_PEAK = 0.4  # of the difference nearby: a blurred outline is cut about half way
GAP = 4  # pixels: pieces up to twice this far apart are one region
LARGE = 400  # pixels: a region from this area also takes in its holes and the pieces near it
WIDEST_GAP = 24


def find_regions(
    evidence: Evidence, known: Array, threshold: float, least_area: float, progress: Progress
) -> Array:
    """Each region's pixels have its number, from 1 for the largest, and all others 0."""
    score, difference = evidence.score, evidence.difference
    sure = score > threshold
    around = _with(sure, (score > WEAK * threshold) | evidence.unlike)
    progress(0, "Outlining")
    peak = cv2.dilate(difference, np.ones((7, 7), np.uint8))
    clear = difference > np.maximum(OF_PEAK * peak, 0.35 * threshold)
    changed = _closed(_grown(around, 2) & clear, 2)
    changed = _whole(changed, progress) & known
    count, groups = cv2.connectedComponents(_grown(changed, GAP).view(np.uint8))
    groups *= changed
    areas = np.bincount(groups[changed], minlength=count)
    kept = (areas >= least_area) & (np.bincount(groups[sure], minlength=count) > 0)
    numbers = np.zeros(count, np.int32)
    by_size = np.argsort(-areas, kind="stable")
    numbers[by_size[kept[by_size]]] = np.arange(1, kept.sum() + 1)
    return np.asarray(numbers[groups])


def _whole(changed: Array, progress: Progress) -> Array:
    """Parts of a new object look like what was there before, by chance."""
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(changed.view(np.uint8))
    whole, windows = changed.copy(), find_objects(pieces)
    large = np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] >= LARGE)
    for number in reporting(large, progress, "Outlining"):
        area = stats[number + 1, cv2.CC_STAT_AREA]
        reach = min(int(0.12 * area**0.5), WIDEST_GAP)
        window = tuple(
            slice(max(at.start - 2 * reach, 0), at.stop + 2 * reach) for at in windows[number]
        )
        own = pieces[window] == number + 1
        closed = _with(own, _closed(changed[window], reach))
        filled = _filled(closed)
        # A ring, such as the outline of something that moved a little, stays a ring.
        whole[window] |= filled if filled.sum() < 2 * closed.sum() else closed
    return whole


def _with(seeds: Array, mask: Array) -> Array:
    """The connected parts of `mask` that hold a seed."""
    count, parts = cv2.connectedComponents((mask | seeds).view(np.uint8))
    return np.asarray((np.bincount(parts[seeds], minlength=count) > 0)[parts])


def _filled(mask: Array) -> Array:
    parts = cv2.connectedComponents((~np.pad(mask, 1)).view(np.uint8), connectivity=4)[1]
    return np.asarray(parts[1:-1, 1:-1] != parts[0, 0])


def _grown(mask: Array, radius: int) -> Array:
    """By a disc, in a time that does not depend on its size."""
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 5) < radius + 0.5


def _closed(mask: Array, radius: int) -> Array:
    rim = radius + 1  # or it would close against the border
    return ~_grown(~_grown(np.pad(mask, rim), radius), radius)[rim:-rim, rim:-rim]
