"""Laying a source on a result's pixels, with no more filtering than that needs."""

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import Shape, scale_of, similarity, warp
from sparsegui.imaging.alignment.lanczos import lanczos_warp
from sparsegui.imaging.filters import blur


def resample(image: Array, transform: Array, shape: Shape, nearest: bool = False) -> Array:
    left, top = np.rint(transform[:2, 2]).astype(int)
    if np.abs(transform - similarity(x=left, y=top)).max() <= 1e-9:
        cropped = image[max(top, 0) : top + shape[0], max(left, 0) : left + shape[1]]
        if cropped.shape[:2] == shape:
            return np.ascontiguousarray(cropped)
    if nearest:
        return warp(image, transform, shape, cv2.INTER_NEAREST)
    if (scale := scale_of(transform, shape)) > 1.5:
        image = blur(image, 0.35 * scale)  # against aliasing
    return lanczos_warp(image, transform, shape)
