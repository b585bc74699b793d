"""From a photo or scan to a straight sheet of bare ink."""

from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.analysis.digits.glyphs import stroke_width
from sparsegui.analysis.digits.page.ink import dark_on_bright, darkness_of, marks_in, strokes_in
from sparsegui.analysis.digits.page.rules import without_rules
from sparsegui.arrays import Array
from sparsegui.imaging.filters import zoomed
from sparsegui.progress import Progress, silent

LARGEST_AREA = 5e6  # pixels: a larger page is reduced
SMALL_SIDE = 100  # an image lower than this is enlarged, so that faint strokes hold together
MOST_SKEW = 24  # degrees
RULE_ACROSS, RULE_DOWN = 2.4, 2.6  # a straight line so many digits high long is no part of one


@dataclass(frozen=True)
class Sheet:
    """`to_image` takes the sheet's pixel centres to the image's. `levels` are dark on bright."""

    ink: Array
    levels: Array
    to_image: Array
    height: float  # of a usual digit


def sheet_of(levels: Array, progress: Progress = silent) -> Sheet:
    zoom = 2 if len(levels) < SMALL_SIDE else min(1, np.sqrt(LARGEST_AREA / levels.size))
    levels, to_image = zoomed(levels, zoom, cv2.INTER_CUBIC)
    levels = dark_on_bright(levels)
    progress(0.1, "Finding the ink")
    darkness = darkness_of(levels)
    marked = strokes_in(darkness) > 0
    progress(0.4, "Straightening")
    if angle := _skew(marked):
        to_level, size = _turn(angle, levels.shape)
        darkness = cv2.warpAffine(darkness, to_level, size, flags=cv2.INTER_CUBIC)
        levels = cv2.warpAffine(levels, to_level, size, borderMode=cv2.BORDER_REPLICATE)
        to_image = to_image @ np.linalg.inv(np.vstack([to_level, [0, 0, 1]]))
        marked = strokes_in(darkness) > 0
    progress(0.6, "Removing lines")
    long = round(max(60, 25 * stroke_width(marked)))
    height = _usual_height(strokes_in(without_rules(darkness, marked, long, long)) > 0)
    height = height or _usual_height(marked)
    progress(0.8, "Removing lines")
    across = min(RULE_ACROSS * height, max(1.5 * height, 0.9 * darkness.shape[1]))
    bare = without_rules(darkness, marked, round(across), round(RULE_DOWN * height), height)
    return Sheet(strokes_in(bare), levels, to_image, height)


def _skew(marked: Array) -> float:
    """The angle in degrees at which the ink falls most sharply into rows, if it clearly does."""
    rows, columns = (each[:: max(1, int(marked.sum()) // 40_000)] for each in np.nonzero(marked))
    if len(rows) < 50 or (np.ptp(columns) < 3 * _usual_height(marked) and np.ptp(rows) < 150):
        return 0

    def sharpness(angle: float) -> float:
        heights = rows * np.cos(np.radians(angle)) - columns * np.sin(np.radians(angle))
        places, shares = np.divmod(heights - heights.min(), 1)
        counts = np.bincount(places.astype(int), 1 - shares, int(places.max()) + 2)
        counts[1:] += np.bincount(places.astype(int), shares)
        return float(np.sum(np.convolve(counts, [1, 2, 1]) ** 2))

    best = max(np.arange(-MOST_SKEW, MOST_SKEW + 0.1, 0.5), key=sharpness)
    best = max(best + np.linspace(-0.5, 0.5, 21), key=sharpness)
    return float(best) if sharpness(best) > 1.05 * sharpness(0) and abs(best) < MOST_SKEW else 0


def _turn(angle: float, shape: tuple[int, ...]) -> tuple[Array, list[int]]:
    """The map that levels the page, and the size that then holds all of it."""
    turn = cv2.getRotationMatrix2D((0, 0), angle, 1)
    corners = turn[:, :2] @ (np.array([[0, 1, 0, 1], [0, 0, 1, 1]]) * [[shape[1]], [shape[0]]])
    turn[:, 2] = -corners.min(axis=1)
    return turn, np.ceil(np.ptp(corners, axis=1)).astype(int).tolist()


def _usual_height(marked: Array) -> float:
    """Of the marks that are shaped like writing, each counted by its height."""
    _, _, widths, heights = marks_in(marked)[1][1:].T
    heights = np.sort(heights[(heights >= 6) & (widths < 10 * heights) & (heights < 25 * widths)])
    if not len(heights):
        return 0
    weights = np.cumsum(np.minimum(heights, 4 * np.median(heights[len(heights) // 2 :])) ** 1.5)
    return float(heights[np.searchsorted(weights, 0.55 * weights[-1])])
