"""One digit alone: from a picture or a drawing to its glyph, and spoiling it on purpose."""

import cv2
import numpy as np

from sparsegui.analysis.digits.ink import darkness_of, strokes_in
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur
from sparsegui.imaging.levels import WHITE

SPECK = 0.08  # of the largest mark's area
TIGHT = 0.6  # of the contrast
SMALLEST_SIDE = 56
DRAWING_SIDE, DRAWN_DIGIT, DRAWN_PEN = 112, 76, 7  # pixels
PAPER, INK = 225, 45

PenPath = tuple[tuple[float, float], ...]


def ink_of_digit(levels: Array) -> Array:
    """Bright ink without specks. The paper is what the picture's rim is nearer to."""
    smooth = blur(levels, 0.7)
    rim = np.concatenate([smooth[0], smooth[-1], smooth[:, 0], smooth[:, -1]])
    if np.median(rim) - smooth.min() < smooth.max() - np.median(rim):
        levels = WHITE - levels
    if np.ptp(rim) > TIGHT * np.ptp(smooth):  # ink reaches the rim: give it paper to stand on
        levels = np.pad(levels, max(levels.shape) // 4, constant_values=np.quantile(levels, 0.8))
    return dark_ink(levels)


def dark_ink(levels: Array) -> Array:
    if (zoom := SMALLEST_SIDE / max(levels.shape)) > 1:
        levels = cv2.resize(levels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    ink = strokes_in(darkness_of(levels))
    _, owners, sizes, _ = cv2.connectedComponentsWithStats((ink > 0).astype(np.uint8))
    areas = sizes[:, cv2.CC_STAT_AREA]
    return ink * np.isin(owners, np.flatnonzero(areas >= SPECK * areas[1:].max(initial=0)))


def drawing_of(strokes: list[PenPath]) -> Array:
    """Grey levels of the strokes, written at one size wherever and however large they were."""
    points = np.concatenate(strokes)
    middle, extent = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0).max()
    page = np.full((DRAWING_SIDE,) * 2, PAPER, np.uint8)
    for stroke in strokes:
        line = (np.array([stroke[0], *stroke]) - middle) * DRAWN_DIGIT / max(
            extent, 1e-9
        ) + DRAWING_SIDE / 2
        cv2.polylines(page, [np.rint(line).astype(np.int32)], False, (INK,), DRAWN_PEN, cv2.LINE_AA)
    return page.astype(np.float32)


def spoiled(levels: Array, noise: float, shade: float) -> Array:
    """The levels with Gaussian noise of this SD, in light that falls by this share to a corner."""
    rows, columns = np.indices(levels.shape) / np.reshape(levels.shape, (2, 1, 1))
    light = 1 - shade * (0.65 * columns + 0.35 * rows)
    grain = np.random.default_rng(0).normal(0, noise, levels.shape)
    return (levels * light + grain).clip(0, WHITE).astype(np.float32)
