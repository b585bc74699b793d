"""Telling a lone digit's ink from its paper, under any light."""

import cv2
import numpy as np
from scipy import ndimage

from sparsegui.analysis.digits.glyphs import stroke_width
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur

FAINTEST = 0.08  # of the paper's brightness
NOISE_MARGIN = 4.0  # standard deviations
WEAK, STRONG = 0.4, 0.65  # of the darkest ink nearby: a stroke is weak ink that has some strong
PALEST = 0.5  # the darkest ink nearby counts as at least this share of the page's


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
