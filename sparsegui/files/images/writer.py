"""Saving an image in the format that its name asks for, and saying what that format cannot hold."""

import io
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sparsegui.arrays import Array, full_scale
from sparsegui.errors import InputError
from sparsegui.files.images.exif import without_private
from sparsegui.files.images.formats import WRITERS, Holds, writer_for
from sparsegui.files.outputs import replacing
from sparsegui.files.provenance import write_beside
from sparsegui.imaging.image import Image, Tags


def write_image(path: Path, image: Image, keep_private: bool = False) -> list[str]:
    """Save `image`. Returns a sentence for each thing that was changed or left out."""
    target = (kind := writer_for(path)).holds
    assert target
    if max(image.pixels.shape[:2]) > target.longest_side:
        raise InputError(f"{path}: this format holds at most {target.longest_side} pixels a side.")
    if image.pixels.ndim == 3 and not target.colour:
        raise InputError(f"{path}: this format holds no colour; save as PNG or TIFF.")
    notes: list[str] = []
    pixels = _fit_depth(image.pixels, target.bits, notes)
    tags = _fit_tags(image.tags, target, notes)
    if tags.exif and not keep_private:
        exif, private = without_private(tags.exif)
        tags = replace(tags, exif=exif)
        if private:
            notes.append(f"Left out of the source's tags, as private: {', '.join(private)}.")
    if tags.profile_space == b"RGB " and pixels.ndim == 2:
        pixels = np.dstack([pixels] * 3)  # a grey file may not hold an RGB profile
    elif tags.profile_space == b"GRAY" and pixels.ndim == 3:
        tags = replace(tags, icc_profile=None)
    alpha = None
    if image.alpha is not None and target.alpha:
        alpha = _alpha_as(image.alpha, pixels.dtype)
    elif image.alpha is not None:
        notes.append("This format holds no transparency; PNG and TIFF keep it.")
    inside = len(json.dumps(image.provenance)) <= target.longest_record
    fitted = Image(pixels, alpha, tags, image.provenance if inside else None)
    with replacing(path) as stream:
        kind.call("write", stream, fitted, kind.title)
    if image.provenance and not inside:
        write_beside(path, image.provenance)
    return notes


def encode_image(image: Image) -> bytes:
    """Its pixels alone, without loss, for a saved file to keep."""
    stream, fits = io.BytesIO(), image.pixels.dtype in (np.uint8, np.uint16)
    kind = WRITERS[".png" if fits else ".tif"]
    kind.call("write", stream, Image(image.pixels, image.alpha), kind.title)
    return stream.getvalue()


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


def _fit_tags(tags: Tags, target: Holds, notes: list[str]) -> Tags:
    if not target.profile_and_exif and (tags.icc_profile or tags.exif):
        notes.append("This format holds no colour profile or EXIF; PNG and TIFF keep them.")
        tags = replace(tags, icc_profile=None, exif=None)
    if tags.pixel_size and min(tags.pixel_size) < target.smallest_pixel:
        if tags.physical_size:
            notes.append("This format cannot hold the pixel size; TIFF keeps it.")
        tags = replace(tags, pixel_size=None)
    return tags
