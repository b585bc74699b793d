"""A picture's local descriptors of three kinds."""

from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.descriptors import PRETRAINED
from sparsegui.descriptors.local import PATTERNS, hog_blocks, lbp_blocks, rooted
from sparsegui.descriptors.pictures import DESCRIPTIONS, description_of
from sparsegui.imaging.filters import zoomed

DESCRIPTOR = "sift lbp hog 1"  # saved indexes name it: count it up with any change here
LENGTHS = (128, PATTERNS, 36)
LARGEST_SIDE, GRID_SIDE = 640, 320  # pixels, for SIFT and for the other two
SMALLEST_SIDE = 16
MOST_POINTS = 1000
SUBJECT_LENGTH = DESCRIPTIONS[PRETRAINED].length


@dataclass(frozen=True)
class Descriptors:
    """`kinds` are SIFT, LBP and HOG. SIFT's come strongest first, with their `angles` in 256ths."""

    kinds: tuple[Array, Array, Array]
    angles: Array


def descriptors_of(grey: Array) -> Descriptors:
    side = max(grey.shape)
    large = zoomed(grey, min(max(side, GRID_SIDE), LARGEST_SIDE) / side)[0]
    small = zoomed(large, GRID_SIDE / max(large.shape))[0]
    small = np.pad(small, [(0, max(0, SMALLEST_SIDE - each)) for each in small.shape], "edge")
    finder = cv2.SIFT.create(MOST_POINTS, contrastThreshold=0.02)
    points, sift = finder.detectAndCompute(np.rint(large).clip(0, 255).astype(np.uint8), None)
    # OpenCV's own order depends on its threads.
    facts = np.array([(each.angle, *each.pt, -each.response) for each in points]).reshape(-1, 4)
    order = np.lexsort(facts.T)
    sift = rooted(sift[order]) if len(order) else np.zeros((0, LENGTHS[0]), np.float32)
    angles = (facts[order, 0] * (256 / 360)).astype(int).astype(np.uint8)
    return Descriptors((sift, lbp_blocks(small), hog_blocks(small)), angles)


def subject_of(view: Array) -> Array:
    """The pretrained description in a byte a value, since only its direction counts."""
    found = description_of(view, PRETRAINED).astype(np.float32)
    return np.rint(127 * found / np.abs(found).max()).astype(np.int8)
