"""What the networks are shown: how much darker than its paper each pixel is, in any light."""

import cv2
import numpy as np

from sparsegui.analysis.digits.page.entries import Entry
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur, enlarge, shrink

WIDEST_STROKE = 0.65  # digit heights
CELL, REACH = 4, 3  # pixels, and cells: of a page's local contrast
STRIP_HEIGHT, STRIP_DIGIT, STRETCH = 40, 20, 1.15  # pixels; and the widening of an entry's strip
MARGIN, STRIP_STEP = 0.9, 4  # digit heights on each side of an entry; pixels


def darkness_of(levels: Array, height: float) -> Array:
    """How much darker than the paper each pixel is.

    From 0 to 1, for digits of about this height. Closing keeps a shadow's edge where it is.
    """
    window = round(WIDEST_STROKE * height) | 1
    smooth = blur(levels, max(0.5, height / 30))
    paper = cv2.morphologyEx(smooth, cv2.MORPH_CLOSE, np.ones((window, window), np.uint8))
    return np.asarray((paper - levels) / np.maximum(paper, 0.25 * float(paper.mean()) + 1))


def page_planes(darkness: Array) -> Array:
    """The finder's input: the darkness as it is, and beside the darkness nearby."""
    energy = blur(shrink(darkness * darkness, CELL), REACH)
    gains = enlarge(0.5 / np.sqrt(energy + 1e-4), CELL, darkness.shape)
    return _compressed(np.array([5 * darkness, gains * darkness]))


def to_page(entry: Entry) -> tuple[Array, int]:
    """The map from the pixels of an entry's strip to the page's, and the strip's width."""
    down = entry.height / STRIP_DIGIT
    across = down / STRETCH
    length = (entry.width + 2 * MARGIN * entry.height) / across
    width = STRIP_STEP * round(length / STRIP_STEP)
    cosine, sine = np.array([1, entry.slope]) / np.hypot(1, entry.slope)
    linear = np.array([[cosine * across, -sine * down], [sine * across, cosine * down]])
    origin = [entry.x, entry.y] - linear @ [(width - 1) / 2, (STRIP_HEIGHT - 1) / 2]
    return np.column_stack([linear, origin]), width


def strip_planes(darkness: Array, entry: Entry) -> Array:
    """The entry's darkness beside its own usual, and a plane that says where it lies."""
    matrix, width = to_page(entry)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    strip = cv2.warpAffine(darkness, matrix, (width, STRIP_HEIGHT), flags=flags)
    margin = round(MARGIN * STRIP_DIGIT * STRETCH) - 2
    inner = np.s_[STRIP_DIGIT // 2 : -STRIP_DIGIT // 2, margin:-margin]
    planes = np.zeros((2, *strip.shape), np.float32)
    planes[0] = _compressed(strip / (np.sqrt(np.mean(strip[inner] ** 2)) + 0.01))
    planes[1][inner] = 1
    return planes


def _compressed(values: Array) -> Array:
    """So that pencil still shows beside a black rule."""
    return values / np.sqrt(np.sqrt(1 + values * values))
