"""A pattern that repeats fits at every pitch. Its ends and marks tell the true place."""

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import fitted, footprint, largest_move, similarity, warp
from sparsegui.imaging.alignment.likeness import band, correlation

RIVAL, MOST_RIVALS = 0.6, 12  # of the likeness at the place that was found
APART = 3  # pixels between two places
AS_GOOD = 0.005  # of a correlation: among such places, the nearest is meant


def among_repeats(fixed: Array, moving: Array, transform: Array) -> Array:
    """The transform, or that one moved by whole pitches."""
    own, shape = band(fixed), fixed.shape

    def laid(by: Array) -> tuple[Array, Array]:
        return band(warp(moving, by, shape)), footprint(moving.shape, by, shape)

    other, overlap = laid(transform)
    centre = np.subtract(shape, 1)
    padded = np.pad(other * overlap, np.column_stack([centre, centre])).astype(np.float32)
    surface = cv2.matchTemplate(padded, own.astype(np.float32), cv2.TM_CCORR)
    highest = surface == cv2.dilate(surface, np.ones((2 * APART + 1,) * 2, np.uint8))
    peaks = np.argwhere((highest & (surface > max(RIVAL * surface[*centre], 1e-6)))[1:-1, 1:-1]) + 1
    peaks = peaks[np.abs(peaks - centre).max(axis=1, initial=0) > APART]
    if not len(peaks):
        return transform
    peaks = peaks[np.argsort(-surface[*peaks.T])[:MOST_RIVALS]]
    shifts = (_summit(surface, *peak) - centre for peak in peaks)
    options = [transform, *(transform @ similarity(1, 0, across, down) for down, across in shifts)]
    fits = [correlation(own[inside], each[inside]) for each, inside in map(laid, options)]
    good = [at for at, fit in zip(options, fits, strict=True) if fit >= max(fits) - AS_GOOD]
    back = np.linalg.inv(fitted(shape, moving.shape))
    return min(good, key=lambda each: largest_move(back @ each, shape))


def _summit(surface: Array, row: int, column: int) -> Array:
    """Between the pixels, by a parabola each way."""
    lines = surface[row - 1 : row + 2, column], surface[row, column - 1 : column + 2]
    before, top, after = np.array(lines, float).T
    return np.array([row, column]) + (after - before) / (2 * (2 * top - before - after)).clip(1e-9)
