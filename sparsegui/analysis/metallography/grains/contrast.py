"""What the boundary network is shown: a picture's local contrast, whatever its light."""

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur, enlarge, shrink

CELL = 8
MEAN_REACH, SPREAD_REACH = 4, 6  # sigmas, in cells
LEAST_SPREAD = 0.5  # grey levels
GAIN = 2  # before the compression that keeps hairlines visible beside black nodules


def local_contrast(picture: Array) -> Array:
    """Three planes, from a picture whose channels are the levels and perhaps the two tints."""
    planes = np.zeros((3, *picture.shape[:2]), np.float32)
    channels = cv2.split(picture)
    for plane, channel in zip(planes, channels, strict=False):
        mean = blur(shrink(channel, CELL), MEAN_REACH)
        np.subtract(channel, enlarge(mean, CELL, channel.shape), out=plane)
    used = planes[: len(channels)]
    energy = blur(shrink(np.einsum("cij,cij->ij", used, used), CELL), SPREAD_REACH)
    used *= enlarge(GAIN / np.sqrt(energy + LEAST_SPREAD**2), CELL, planes.shape[1:])
    used /= np.sqrt(np.sqrt(1 + used**2))
    return planes
