"""Each frame's place from the nearest focus to the farthest, in whatever order they came."""

import cv2
import numpy as np

from sparsegui.arrays import Array

SIGNATURE = 16, 16
OUT_OF_ORDER = 0.85  # a way through the frames that is this much shorter than the given one


def signature(sharpness: Array) -> Array:
    small = cv2.resize(np.fmax(sharpness, 0), SIGNATURE, interpolation=cv2.INTER_AREA)
    return np.log(small.ravel() + 10)


def focus_positions(signatures: Array) -> Array:
    """Frames of like focus are sharp in like places. The first frame lies in the first half."""
    count = len(signatures)
    distances = np.zeros((count + 1, count + 1))  # the last is an open end, no way from any
    distances[:-1, :-1] = [np.linalg.norm(signatures - each, axis=1) for each in signatures]
    given = np.r_[count, :count, count]
    way = _shortened(given.copy(), distances)
    length, given_length = (distances[at[:-1], at[1:]].sum() for at in (way, given))
    if length >= OUT_OF_ORDER * given_length:
        return np.arange(count)
    positions = np.argsort(way[1:-1])
    return positions if positions[0] < count / 2 else count - 1 - positions


def _shortened(way: Array, distances: Array) -> Array:
    """By turning round whichever stretch gains most, until none does (2-opt)."""
    for _ in range(2 * len(way)):
        starts, ends = way[:-1], way[1:]
        now = distances[starts, ends]
        turned = distances[np.ix_(starts, starts)] + distances[np.ix_(ends, ends)]
        gains = np.triu(now + now[:, None] - turned, 1)
        first, last = np.unravel_index(gains.argmax(), gains.shape)
        if gains[first, last] <= 1e-3 * now.mean():
            break
        way[first + 1 : last + 1] = way[last:first:-1].copy()
    return way
