"""Blurs, resizing and pyramids on float32 images."""

import cv2
import numpy as np
from numpy.typing import DTypeLike

from sparsegui.arrays import Array


def blur(image: Array, sigma: float) -> Array:
    """A Gaussian blur, cut off at three sigmas."""
    size = 2 * int(np.ceil(3 * sigma - 0.5)) + 1
    return cv2.GaussianBlur(image, (size, size), sigma, borderType=cv2.BORDER_REFLECT)


def patch_means(image: Array, size: int) -> Array:
    """The mean of the patch whose top left corner is at each position."""
    return cv2.blur(image, (size, size), anchor=(0, 0))[: 1 - size, : 1 - size]


def patch_variances(image: Array, size: int) -> Array:
    return patch_means(image**2, size) - patch_means(image, size) ** 2


def disc(radius: int) -> Array:
    """A round structuring element."""
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)


def rim_of(mask: Array, width: int) -> Array:
    """The pixels of a mask's regions that are within `width` of their outside."""
    square = np.ones((2 * width + 1,) * 2, np.uint8)
    return mask & (cv2.erode(mask.astype(np.uint8), square) == 0)


def shrink(image: Array, factor: int) -> Array:
    """The means of factor × factor cells; the last ones may reach past the border."""
    if factor == 1:
        return image
    below, right = (-side % factor for side in image.shape[:2])
    if below or right:
        image = cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_REPLICATE)
    return cv2.resize(image, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)


def enlarge(cells: Array, factor: int, shape: tuple[int, ...]) -> Array:
    """Interpolate cell values back onto the image of this shape that `shrink` took them from."""
    if factor == 1:
        return cells
    return np.ascontiguousarray(
        cv2.resize(cells, None, fx=factor, fy=factor)[: shape[0], : shape[1]]
    )


def expand(coarse: Array, shape: tuple[int, ...]) -> Array:
    """One step up a pyramid."""
    return cv2.pyrUp(coarse, dstsize=(shape[1], shape[0]))


def laplacian_pyramid(image: Array, levels: int) -> tuple[list[Array], Array]:
    """Band-pass images, finest first, and the low band (Burt and Adelson 1983)."""
    bands = []
    for _ in range(levels):
        coarse = cv2.pyrDown(image)
        bands.append(image - expand(coarse, image.shape))
        image = coarse
    return bands, image


def collapse(bands: list[Array], low: Array) -> Array:
    """The inverse of `laplacian_pyramid`."""
    for band in reversed(bands):
        low = expand(low, band.shape) + band
    return low


def fill_holes(image: Array, known: Array, dtype: DTypeLike = np.float32) -> Array:
    """Continue the image smoothly into the pixels where `known` is false, ignoring their values."""
    filled, weights = np.empty(image.shape, dtype), known.astype(np.float32)
    for channel, plane in zip(_planes(filled), _planes(image), strict=True):
        channel[:] = _normalise(np.where(weights > 0, plane, 0).astype(np.float32), weights)
    return filled


def _planes(image: Array) -> Array:
    return np.moveaxis(np.atleast_3d(image), 2, 0)


def _normalise(weighted: Array, weights: Array) -> Array:
    """In place."""
    if not weights.all() and max(weights.shape) > 1:
        coarse = _normalise(cv2.pyrDown(weighted), cv2.pyrDown(weights))
        np.copyto(weighted, expand(coarse, weights.shape), where=weights <= 0)
    return np.divide(weighted, weights, out=weighted, where=weights > 0)


def zoomed(image: Array, zoom: float, enlarging: int = cv2.INTER_LINEAR) -> tuple[Array, Array]:
    """The resized image, and the 3×3 map from its pixel centres back to the original's."""
    size = [max(1, round(side * zoom)) for side in image.shape[1::-1]]
    scales = np.divide(image.shape[1::-1], size)
    back = np.vstack([np.column_stack([np.diag(scales), (scales - 1) / 2]), [0, 0, 1]])
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if zoom < 1 else enlarging), back


def resized(image: Array, width: int, height: int) -> Array:
    shrinks = width <= image.shape[1] and height <= image.shape[0]
    how = cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC
    return cv2.resize(np.asarray(image, np.float32), (width, height), interpolation=how)
