"""Local descriptors on a grid, from grey levels: gradient histograms and binary patterns."""

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur

RING = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))
_TURNS = np.array([(code ^ (code >> 1 | code << 7 & 255)).bit_count() for code in range(256)])
PATTERNS = 58
_UNIFORM = np.where(_TURNS <= 2, np.cumsum(_TURNS <= 2) - 1, PATTERNS).astype(np.uint8)


def uniform_patterns(grey: Array, radius: int = 1) -> Array:
    """Each pixel's uniform local binary pattern (Ojala et al. 2002); PATTERNS for any other."""
    (height, width), padded = grey.shape, np.pad(grey, radius, "reflect")
    codes = np.zeros(grey.shape, np.uint8)
    for bit, (down, right) in enumerate(RING):
        top, left = radius * (1 + down), radius * (1 + right)
        codes |= (padded[top : top + height, left : left + width] > grey).view(np.uint8) << bit
    return cv2.LUT(codes, _UNIFORM)


def cell_counts(labels: Array, count: int, cell: int, weights: Array | None = None) -> Array:
    """A histogram of the labels in each whole square of `cell` pixels: rows × columns × count."""
    rows, columns = (side // cell for side in labels.shape)
    whole = np.s_[: rows * cell, : columns * cell]
    cells = np.arange(rows * cell)[:, None] // cell * columns + np.arange(columns * cell) // cell
    counts = np.bincount(
        (cells * count + labels[whole]).ravel(),
        None if weights is None else weights[whole].ravel(),
        rows * columns * count,
    )
    return counts.reshape(rows, columns, count).astype(np.float32)


def gradient_cells(grey: Array, bins: int, cell: int, signed: bool) -> Array:
    """Gradient strength by direction, shared between the two nearest of `bins`."""
    across, down = cv2.Sobel(grey, -1, 1, 0, ksize=1), cv2.Sobel(grey, -1, 0, 1, ksize=1)
    strength, angle = cv2.cartToPolar(across, down)
    position = angle * np.float32(bins / (2 * np.pi if signed else np.pi))
    lower, wrapped = position.astype(np.uint8), (np.arange(256) % bins).astype(np.uint8)
    upper_share = strength * (position - lower.astype(np.float32))
    labels = cv2.LUT(lower, wrapped)
    upper = np.roll(cell_counts(labels, bins, cell, upper_share), 1, axis=2)
    return cell_counts(labels, bins, cell, strength - upper_share) + upper


def blocks_of(cells: Array, side: int, spacing: int = 1, most: float = np.inf) -> Array:
    """Each square of `side` cells, `spacing` apart, as one descriptor: rows × columns × values.

    Of more than `most` squares, every other row and column is taken.
    """
    reach = (side - 1) * spacing + 1
    windows = np.lib.stride_tricks.sliding_window_view(cells, (reach, reach), (0, 1))
    step = 2 if windows.shape[0] * windows.shape[1] > most else 1
    windows = windows[::step, ::step, :, ::spacing, ::spacing]
    return windows.reshape(*windows.shape[:2], -1)


def rooted(histograms: Array, floor: float = 1e-9) -> Array:
    """Square roots of shares, whose product is Hellinger's kernel. Under `floor` they fade."""
    return np.sqrt(histograms / np.maximum(histograms.sum(axis=-1, keepdims=True), floor))


def dense_sift(grey: Array, cell: int, most: int) -> Array:
    """RootSIFT with cells of `cell` pixels, at every half cell; past `most`, at every whole one."""
    halves = gradient_cells(blur(grey, cell / 6), 8, cell // 2, signed=True)
    tent = np.array([1, 2, 1], np.float32) / 4
    cells = cv2.sepFilter2D(halves, -1, tent, tent)
    return rooted(blocks_of(cells, 4, 2, most), 4 * cell**2)


def hog_blocks(grey: Array, cell: int = 8) -> Array:
    """Histograms of oriented gradients (Dalal and Triggs 2005): 2×2 cells of 9 directions."""
    return rooted(blocks_of(gradient_cells(grey, 9, cell, signed=False), 2)).reshape(-1, 36)


def lbp_blocks(grey: Array, cell: int = 8) -> Array:
    """Histograms of the uniform patterns in squares of 2×2 cells."""
    cells = cell_counts(uniform_patterns(grey), PATTERNS + 1, cell)[..., :PATTERNS]
    summed = cells[1:, 1:] + cells[1:, :-1] + cells[:-1, 1:] + cells[:-1, :-1]
    return rooted(summed).reshape(-1, PATTERNS)
