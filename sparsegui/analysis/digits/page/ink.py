"""Telling ink from paper, under any light and in either polarity."""

import cv2
import numpy as np
from scipy import ndimage

from sparsegui.analysis.digits.glyphs import stroke_width
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur, zoomed
from sparsegui.imaging.levels import WHITE

TALLEST_SHAPE = 2.0  # height over width
SHORTEST_DIGIT = 5.5  # pen widths
FAINTEST = 0.08  # of the paper's brightness
NOISE_MARGIN = 4.0  # standard deviations
WEAK, STRONG = 0.4, 0.65  # of the darkest ink nearby: a stroke is weak ink that has some strong
PALEST = 0.5  # the darkest ink nearby counts as at least this share of the page's


def dark_on_bright(levels: Array) -> Array:
    """Ink is the side to which pixels stray farthest from their surroundings' median."""
    small = zoomed(levels, min(1, 600 / max(levels.shape)))[0].clip(0, WHITE).astype(np.uint8)
    widest = int(np.clip(min(small.shape), 15, 121)) | 1
    skew = sum(
        _skew(small, window) / window
        for window in (widest, widest // 3 | 1, widest // 9 | 1)
        if window > 4
    )
    return WHITE - levels if skew > 0 else levels


def _skew(pixels: Array, window: int) -> float:
    """Of the narrow things only: the corner of a sheet on a desk strays too."""
    square = np.ones((window, window), np.uint8)
    strays = pixels - cv2.medianBlur(pixels, window).astype(float)
    dark, bright = (
        cv2.morphologyEx(pixels, how, square) for how in (cv2.MORPH_BLACKHAT, cv2.MORPH_TOPHAT)
    )
    return float(np.mean(strays.clip(-dark.astype(float), bright) ** 3))


def darkness_of(levels: Array) -> Array:
    """By what share each pixel is darker than the paper there; 0 is plain paper."""
    widest = int(np.clip(min(levels.shape) / 2, 15, 151))
    rough = _against_paper(levels, 0.7, widest)
    width = stroke_width(strokes_in(rough) > 0)
    return _against_paper(
        levels, float(np.clip(width / 5, 0.6, 3)), int(np.clip(5 * width, 15, 3 * widest))
    )


def _against_paper(levels: Array, sigma: float, window: int) -> Array:
    """Closing fills in what is narrower than the window, and keeps a shadow's edge where it is."""
    smooth = blur(levels, sigma)
    paper = _closed(blur(smooth, 1), window | 1)
    darkness = (paper - smooth) / np.maximum(paper, 0.25 * paper.mean() + 1)
    return darkness - np.median(darkness[::2, ::2])


def _closed(levels: Array, window: int) -> Array:
    """Beyond the edge, a shadow or a desk goes on, but a stroke that the edge cuts does not."""
    padded = np.pad(levels, window, "edge")
    for lines in (padded, padded.T):
        for outside, edge in ((np.s_[:window], window), (np.s_[-window:], -window - 1)):
            lines[outside] = ndimage.grey_closing(lines[edge], window)
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((window, window), np.uint8))
    return closed[window:-window, window:-window]


def strokes_in(darkness: Array) -> Array:
    """Ink from 0 to 1, relative to the darkest nearby, and exactly 0 off the strokes."""
    sample = darkness[::2, ::2]
    noise = max(0, np.median(sample) - np.quantile(sample, 0.1)) / 1.28  # from the side without ink
    floor = max(FAINTEST, NOISE_MARGIN * float(noise))
    if not (inked := darkness > floor).any():
        return np.zeros(darkness.shape, np.float32)
    level = float(np.quantile(darkness[inked], 0.9))
    reach = int(np.clip(6 * stroke_width(darkness > max(floor, level / 2)), 9, 151)) | 1
    nearby = cv2.dilate(darkness, np.ones((reach, reach), np.uint8))
    ink = darkness / nearby.clip(PALEST * level, level)
    count, owners = cv2.connectedComponents(
        ((ink > WEAK) & (darkness > 0.6 * floor)).astype(np.uint8)
    )
    real = np.bincount(owners[(ink > STRONG) & inked], minlength=count) > 0
    real[0] = False
    return np.where(real[owners], np.minimum(ink, 1), 0).astype(np.float32)


def marks_in(marked: Array) -> tuple[Array, Array]:
    """Each pixel's mark, from 1, and the marks' boxes. What a skip of the pen parts stays one."""
    pen, pixels = stroke_width(marked), marked.astype(np.uint8)
    gap = np.ones((round(1.2 * pen) | 1, 1), np.uint8)
    joined = np.maximum(cv2.morphologyEx(pixels, cv2.MORPH_CLOSE, gap), pixels)
    owners, boxes = _marks(joined)
    # Digits of two close lines, unlike the parts of one, make a tower.
    towers = (boxes[:, 3] > TALLEST_SHAPE * boxes[:, 2]) & (boxes[:, 2] > 2.5 * pen)
    heights = _marks(pixels)[1][1:, 3]
    if len(whole := heights[heights > SHORTEST_DIGIT * pen]) > 3:
        towers |= boxes[:, 3] > 1.8 * np.median(whole)
    return _marks(np.where(towers[owners], pixels, joined))


def _marks(pixels: Array) -> tuple[Array, Array]:
    _, owners, sizes, _ = cv2.connectedComponentsWithStats(pixels)
    return owners, sizes[:, :4]
