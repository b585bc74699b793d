"""What a program may pass for an image, and how that becomes one."""

import os
from pathlib import Path
from typing import TypeGuard

import numpy as np
from numpy.typing import ArrayLike

from sparsegui.arrays import full_scale
from sparsegui.errors import InputError
from sparsegui.files.images.reader import ImageRef, list_frames
from sparsegui.imaging.image import Image, Tags
from sparsegui.imaging.pixels import split_opacity

PathLike = str | os.PathLike[str]
ImageLike = PathLike | Image | ArrayLike
"""A file of one frame, an `Image`, or an array: H×W, or with 1 to 4 channels and alpha last."""

UNNAMED = "The image"


def is_path(given: object) -> TypeGuard[PathLike]:
    return isinstance(given, str | os.PathLike)


def path_of(given: object, what: str) -> Path:
    if not is_path(given):
        raise InputError(f"Give the path of {what}, not a value of type {type(given).__name__}.")
    return Path(given)


def only_frame(path: PathLike) -> ImageRef:
    first, *others = list_frames(Path(path))
    if others:
        raise InputError(
            f"{path}: it has {1 + len(others)} frames; pass one of those that read_stack gives."
        )
    return first


def opened(given: ImageLike, name: str = UNNAMED) -> tuple[Image, str]:
    """The image, and what messages call it: its file's name, or else `name`."""
    if is_path(given):
        return (frame := only_frame(given)).read(), frame.name
    return given if isinstance(given, Image) else _of_array(given, name), name


def _of_array(given: object, name: str) -> Image:
    try:
        array = np.asarray(given)
    except ValueError:
        raise InputError(f"{name}: its rows differ in length, so it is no image.") from None
    array = array * np.uint8(255) if array.dtype == bool else array
    pixels, _ = split_opacity(array, name)
    alpha = array[..., -1] if pixels.size < array.size else None
    if isinstance(given, np.ma.MaskedArray) and np.ma.is_masked(given):
        masked = np.atleast_3d(np.ma.getmaskarray(given)).any(axis=2)
        opaque = array.dtype.type(full_scale(array.dtype)) if alpha is None else alpha
        alpha = np.where(masked, array.dtype.type(0), opaque)
    return Image.of(pixels, alpha, Tags())
