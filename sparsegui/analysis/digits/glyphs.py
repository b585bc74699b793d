"""Bringing a digit of any size and stroke width to the form of MNIST's."""

import cv2
import numpy as np

from sparsegui.analysis.digits.model import SIDE
from sparsegui.arrays import Array
from sparsegui.imaging.filters import disc, zoomed

BOX = 20  # pixels of the glyph that the digit is fitted into
THINNEST = 2.0  # pixels of the glyph: thinner strokes are widened to this
FINE = 4  # widening is done at so many times the final size
FAINT = 0.15  # of the brightest ink: fainter pixels do not count toward the digit's extent


def glyph_of(ink: Array) -> Array:
    """SIDE × SIDE, 8-bit and centred, from bright ink on a ground of 0. Blank without ink."""
    glyph, peak = np.zeros((SIDE, SIDE), np.uint8), float(ink.max(initial=0))
    if peak <= 0:
        return glyph
    left, top, width, height = cv2.boundingRect((ink > FAINT * peak).astype(np.uint8))
    ink = ink[top : top + height, left : left + width].astype(np.float32) / peak
    fitted = _fitted(ink, BOX)
    if (missing := THINNEST - stroke_width(ink) * BOX / max(ink.shape)) > 0.4:
        reach = round(missing * FINE / 2)
        large = np.pad(_fitted(ink, BOX * FINE - 2 * reach), reach)
        fitted = _fitted(cv2.dilate(large, disc(reach)), BOX)
    height, width = fitted.shape
    top, left = (
        int(
            np.clip(
                round(SIDE / 2 - np.average(np.arange(len(sums)), weights=sums)),
                1,
                SIDE - 1 - len(sums),
            )
        )
        for sums in (fitted.sum(axis=1), fitted.sum(axis=0))
    )
    glyph[top : top + height, left : left + width] = np.rint(255 * fitted / fitted.max())
    return glyph


def stroke_width(ink: Array) -> float:
    """Twice the area over the outline, for ink from 0 to 1."""
    down, across = np.gradient(np.pad(ink.astype(np.float32), 2))
    return float(2 * ink.sum() / max(np.sqrt(down**2 + across**2).sum(), 1e-6))


def _fitted(ink: Array, side: int) -> Array:
    return zoomed(ink, side / max(ink.shape))[0]
