"""From evidence at each pixel to whole regions with tight outlines."""

import cv2
import numpy as np
from scipy.ndimage import find_objects

from sparsegui.analysis.change.comparing.evidence import ChangeEvidence
from sparsegui.arrays import Array
from sparsegui.progress import Progress, reporting

WEAK = 0.55  # of the threshold: a region reaches as far as the score stays above this
FAINTEST = 0.35  # of the threshold: no smaller difference is inside an outline
OF_PEAK = 0.4  # of the difference nearby: a blurred outline is cut about half way
OF_USUAL = 0.3  # of its sure part: a strong change does not spread along faint misfits
GAP = 4  # pixels: pieces up to twice this far apart are one region
LARGE = 400  # pixels: a region from this area also takes in its holes and the pieces near it
WIDEST_GAP = 24


def find_regions(
    evidence: ChangeEvidence, known: Array, threshold: float, least_area: float, progress: Progress
) -> Array:
    """A label image of the changed regions, numbered from 1 for the largest."""
    sure = evidence.score > threshold
    changed = _outlined(evidence, sure, threshold)
    progress(0, "Outlining")
    changed = _whole(changed, progress) & known
    count, groups = _parts(_grown(changed, GAP))
    groups *= changed
    areas = np.bincount(groups[changed], minlength=count)
    kept = (areas >= least_area) & (np.bincount(groups[sure], minlength=count) > 0)
    numbers = np.zeros(count, np.int32)
    by_size = np.argsort(-areas, kind="stable")
    numbers[by_size[kept[by_size]]] = np.arange(1, kept.sum() + 1)
    return np.asarray(numbers[groups])


def _outlined(evidence: ChangeEvidence, sure: Array, threshold: float) -> Array:
    """The pixels around what is sure that plainly differ."""
    difference = evidence.difference
    around = _with(sure, (evidence.score > WEAK * threshold) | evidence.unlike)
    peak = cv2.dilate(difference, np.ones((7, 7), np.uint8))
    clear = difference > np.maximum(OF_PEAK * peak, FAINTEST * threshold)
    (count, parts), seeds = _parts(_grown(around, 2)), sure & clear
    sums = np.bincount(parts[seeds], difference[seeds], count)
    usual = (sums / np.bincount(parts[seeds], minlength=count).clip(1)).astype(np.float32)
    usual[0] = np.inf  # of all that lies outside
    return _closed(seeds | (clear & (difference > OF_USUAL * usual[parts])), 2)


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


def _parts(mask: Array) -> tuple[int, Array]:
    return cv2.connectedComponents(mask.view(np.uint8))


def _with(seeds: Array, mask: Array) -> Array:
    """The connected parts of `mask` that hold a seed."""
    count, parts = _parts(mask | seeds)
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
