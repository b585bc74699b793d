"""Checking that an array is an image, and finding which of its pixels are there."""

import numpy as np

from sparsegui.arrays import Array, is_grey
from sparsegui.errors import InputError
from sparsegui.imaging.filters import fill_holes
from sparsegui.imaging.levels import WHITE, Range, ends_of, luma
from sparsegui.imaging.missing import opacity_of

DRAWN_SHARE = 0.4  # of the picture: a drawing covers less


def split_opacity(image: Array, name: str) -> tuple[Array, Array | None]:
    """H×W×1 or H×W×3 pixels, and their opacity from 0 to 1, or None if that is all 1."""
    channels = image.shape[2] if image.ndim == 3 else 1
    if (
        image.ndim not in (2, 3)
        or not 1 <= channels <= 4
        or image.dtype.kind not in "uif"
        or not image.size
    ):
        raise InputError(f"{name}: an array of {image.dtype} shaped {image.shape} is no image.")
    image, alpha = np.atleast_3d(image), None
    if channels in (2, 4):
        image, alpha = image[..., :-1], image[..., -1]
    if (opacity := opacity_of(image, alpha)) is not None and not opacity.any():
        raise InputError(f"{name}: every pixel is transparent or missing.")
    return image, opacity


def grey_levels(image: Array, name: str) -> tuple[Array, Array | None]:
    """Brightness from 0 to 255, continued smoothly under transparent pixels, and the opacity."""
    return levels_and_range(image, name)[:2]


def on_paper(levels: Array, opacity: Array | None) -> Array:
    """A drawing has its shape in its opacity, so it is laid on a ground that it shows against."""
    if opacity is None or (opacity.mean() >= DRAWN_SHARE and np.ptp(levels) >= 1):
        return levels
    paper = WHITE * (np.average(levels, weights=opacity) < 0.6 * WHITE)
    return paper + opacity * (levels - paper)


def colour_levels(image: Array, name: str) -> tuple[Array, Range]:
    """Grey or RGB from 0 to 255, and the values that those stand for. Transparent is mid-grey."""
    pixels, opacity = split_opacity(np.asarray(image), name)
    pixels = pixels[..., 0] if is_grey(pixels) else pixels
    ends = ends_of(pixels, opacity)
    if opacity is not None:
        pixels = fill_holes(pixels, opacity > 0)
    levels = ends.to_levels(pixels.astype(np.float32))
    if opacity is not None:
        levels += (WHITE / 2 - levels) * (1 - (opacity[..., None] if levels.ndim == 3 else opacity))
    return levels, ends


def levels_and_range(image: Array, name: str) -> tuple[Array, Array | None, Range]:
    """Also gives the values that 0 and 255 stand for."""
    pixels, opacity = split_opacity(np.asarray(image), name)
    pixels = pixels[..., 0] if pixels.shape[2] == 1 else pixels
    ends = ends_of(pixels, opacity)
    if opacity is not None:
        pixels = fill_holes(pixels, opacity > 0)
    return ends.to_levels(luma(pixels)), opacity, ends
