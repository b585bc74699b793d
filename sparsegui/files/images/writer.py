"""Saving an image in the format that its name asks for, and saying what that format cannot hold."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from sparsegui.arrays import Array, full_scale
from sparsegui.errors import InputError
from sparsegui.files.access import replacing
from sparsegui.files.images.common import write_common, write_png
from sparsegui.files.images.model import Image, Tags
from sparsegui.files.images.tiff_writer import write_tiff
from sparsegui.files.provenance import write_beside


@dataclass(frozen=True)
class Format:
    name: str
    bits: int | None  # None: any type of pixel
    alpha: bool
    profile_and_exif: bool
    smallest_pixel: float  # µm: finer sizes overflow the format's resolution field
    longest_side: int = 2**31 - 1
    longest_text: float = 0


_JPEG = Format("JPEG", 8, False, True, 0.39, 65_500, 65_500)
_TIFF = Format("TIFF", None, True, True, 2.4e-6, longest_text=np.inf)
FORMATS = {
    ".png": Format("PNG", 16, True, True, 4.7e-4, longest_text=np.inf),
    ".tif": _TIFF,
    ".tiff": _TIFF,
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
    ".webp": Format("WEBP", 8, True, True, np.inf, 16_383),
    ".bmp": Format("BMP", 8, False, False, 0.39),
    ".pgm": Format("PPM", 16, False, False, np.inf),
}


def format_for(path: Path) -> Format:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path}: the name must end in one of {', '.join(FORMATS)}.")
    return FORMATS[path.suffix.lower()]


def write_image(path: Path, image: Image) -> list[str]:
    """Save `image`. Returns a sentence for each thing that the format changed or left out."""
    target = format_for(path)
    if max(image.pixels.shape[:2]) > target.longest_side:
        raise InputError(f"{path}: this format holds at most {target.longest_side} pixels a side.")
    if target.name == "PPM" and image.pixels.ndim == 3:
        raise InputError(f"{path}: PGM holds no colour; save as PNG or TIFF.")
    notes: list[str] = []
    pixels = _fit_depth(image.pixels, target.bits, notes)
    tags = _fit_tags(image.tags, target, notes)
    if tags.profile_space == b"RGB " and pixels.ndim == 2:
        pixels = np.dstack([pixels] * 3)  # a grey file may not hold an RGB profile
    elif tags.profile_space == b"GRAY" and pixels.ndim == 3:
        tags = replace(tags, icc_profile=None)
    alpha = None
    if image.alpha is not None and target.alpha:
        alpha = _alpha_as(image.alpha, pixels.dtype)
    elif image.alpha is not None:
        notes.append("This format holds no transparency; PNG and TIFF keep it.")
    inside = len(json.dumps(image.provenance)) <= target.longest_text
    fitted = Image(pixels, alpha, tags, image.provenance if inside else None)
    with replacing(path) as stream:
        if target.name == "TIFF":
            write_tiff(stream, fitted)
        elif target.name == "PNG":
            write_png(stream, fitted)
        else:
            write_common(stream, fitted, target.name)
    if image.provenance and not inside:
        write_beside(path, image.provenance)
    return notes


def _fit_depth(pixels: Array, bits: int | None, notes: list[str]) -> Array:
    if bits is None or (pixels.dtype.kind == "u" and pixels.itemsize * 8 <= bits):
        return pixels
    low, high = min(float(np.nanmin(pixels)), 0), float(np.nanmax(pixels))
    if pixels.dtype.kind == "f":
        high = 1 if low == 0 and 1 / 256 < high <= 1 else max(high, low + 1e-30)
    else:  # 12-bit data in a 16-bit file fills the range as well
        high = low + 2 ** max(int(high - low).bit_length(), 1) - 1
    top = 2**bits - 1
    notes.append(
        f"This format cannot hold {pixels.dtype.name} pixels, so values {low:g} to {high:g} were "
        f"scaled to 0 to {top}; TIFF keeps them as they are."
    )
    scaled = np.nan_to_num((pixels.astype(np.float32) - low) * (top / (high - low)))
    return np.asarray(np.rint(scaled).clip(0, top), f"uint{bits}")


def _alpha_as(alpha: Array, dtype: np.dtype[Any]) -> Array:
    if alpha.dtype == dtype:
        return alpha
    scaled = alpha * (full_scale(dtype) / full_scale(alpha.dtype))
    return (scaled if dtype.kind == "f" else np.rint(scaled)).astype(dtype)


def _fit_tags(tags: Tags, target: Format, notes: list[str]) -> Tags:
    if not target.profile_and_exif and (tags.icc_profile or tags.exif):
        notes.append("This format holds no colour profile or EXIF; PNG and TIFF keep them.")
        tags = replace(tags, icc_profile=None, exif=None)
    if tags.pixel_size and min(tags.pixel_size) < target.smallest_pixel:
        if tags.physical_size:
            notes.append("This format cannot hold the pixel size; TIFF keeps it.")
        tags = replace(tags, pixel_size=None)
    return tags
