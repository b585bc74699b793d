"""Checking that an array is an image, and finding which of its pixels are there."""

import numpy as np

from sparsegui.arrays import Array, full_scale, is_grey
from sparsegui.errors import InputError
from sparsegui.imaging.filters import fill_holes
from sparsegui.imaging.levels import WHITE, Range, black_and_white, bulk_range, ends_of, luma


def split_opacity(image: Array, name: str) -> tuple[Array, Array | None]:
    """H×W×1 or H×W×3 pixels, and their opacity from 0 to 1, or None if that is all 1.

    Alpha, and values that are not numbers, both mean that a pixel is not there.
    """
    channels = image.shape[2] if image.ndim == 3 else 1
    if (
        image.ndim not in (2, 3)
        or not 1 <= channels <= 4
        or image.dtype.kind not in "uif"
        or not image.size
    ):
        raise InputError(f"{name}: an array of {image.dtype} shaped {image.shape} is no image.")
    image, opacity = np.atleast_3d(image), None
    if channels in (2, 4):
        alpha = np.divide(image[..., -1], full_scale(image.dtype), dtype=np.float32)
        np.fmin(np.fmax(alpha, 0, out=alpha), 1, out=alpha)  # which also makes NaN transparent
        image, opacity = image[..., :-1], alpha
    if image.dtype.kind == "f" and not (finite := np.isfinite(image)).all():
        opacity = np.where(finite.all(axis=2), np.float32(1) if opacity is None else opacity, 0)
    if opacity is not None and not opacity.any():
        raise InputError(f"{name}: every pixel is transparent.")
    return image, None if opacity is None or opacity.min() == 1 else opacity


def grey_levels(image: Array, name: str) -> tuple[Array, Array | None]:
    """Brightness from 0 to 255, continued smoothly under transparent pixels, and the opacity."""
    return levels_and_range(image, name)[:2]


def colour_levels(image: Array, name: str) -> tuple[Array, Range]:
    """Grey or RGB from 0 to 255, and the values that those stand for. Transparent is mid-grey."""
    pixels, opacity = split_opacity(np.asarray(image), name)
    pixels = pixels[..., 0] if is_grey(pixels) else pixels
    ends = ends_of(pixels)
    levels = np.nan_to_num(ends.to_levels(pixels.astype(np.float32)))
    if opacity is not None:
        levels += (WHITE / 2 - levels) * (1 - (opacity[..., None] if levels.ndim == 3 else opacity))
    return levels, ends


def levels_and_range(image: Array, name: str) -> tuple[Array, Array | None, Range]:
    """Also gives the values that 0 and 255 stand for."""
    pixels, opacity = split_opacity(np.asarray(image), name)
    pixels = pixels[..., 0] if pixels.shape[2] == 1 else pixels
    if opacity is not None:
        pixels = fill_holes(pixels, opacity > 0)
    ends = black_and_white(bulk_range(pixels), image.dtype)
    return ends.to_levels(luma(pixels)), opacity, ends
