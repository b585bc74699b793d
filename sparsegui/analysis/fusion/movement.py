"""Regions where something moved between focus frames. Each comes from one frame alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.arrays import Array

SURE, POSSIBLE = 2.0, -1.0  # logarithms of the odds that a cell moved
FEWEST_CELLS = 6
JOINING = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))


@dataclass(frozen=True)
class Movement:
    """`frames` has the one that each cell comes from, or −1 where nothing moved."""

    frames: Array
    regions: int


def find_movement(odds: Array, merits: Sequence[Array], best: Array) -> Movement | None:
    if (sure := odds > SURE).sum() < FEWEST_CELLS:
        return None
    count, regions = cv2.connectedComponents(cv2.dilate((odds > POSSIBLE).view(np.uint8), JOINING))
    real = np.bincount(regions[sure], minlength=count) >= FEWEST_CELLS
    if not real.any():
        return None
    shares = [
        np.bincount(regions.ravel(), np.exp(merits[at][0] - best).ravel(), count)
        for at in range(len(merits))
    ]
    frames: Array = np.where(real, np.argmax(shares, axis=0), -1)
    return Movement(frames.take(regions.astype(int)), int(real.sum()))
