"""Saving an image in the format that its name asks for, and saying what that format cannot hold."""

import io
import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from sparsegui.arrays import Array, full_scale
from sparsegui.errors import InputError
from sparsegui.files.images.exif import without_private
from sparsegui.files.images.formats import WRITERS, Holds, writer_for
from sparsegui.files.images.profiles import profile_of
from sparsegui.files.outputs import replacing
from sparsegui.files.provenance import write_beside
from sparsegui.imaging.channels import are_rgb
from sparsegui.imaging.image import Image
from sparsegui.imaging.missing import marked, opacity_of
from sparsegui.lazy import deferred

_write_tiles = deferred("sparsegui.files.images.tiff_writer:write_tiles")


def write_image(
    path: Path, image: Image, keep_private: bool = False, compress: bool = True
) -> list[str]:
    """Save `image`. Returns a sentence for each thing that was changed or left out."""
    target = (kind := writer_for(path)).holds
    assert target
    if max(image.pixels.shape[:2]) > target.longest_side:
        raise InputError(f"{path}: this format holds at most {target.longest_side} pixels a side.")
    if image.pixels.ndim == 3 and not target.colour:
        raise InputError(f"{path}: this format holds no colour; save as PNG or TIFF.")
    notes: list[str] = []
    fitted = with_marks(image) if target.measurements else _as_picture(image, target, notes)
    pixels, tags = fitted.pixels, fitted.tags
    if tags.exif and not keep_private:
        exif, private = without_private(tags.exif)
        tags = replace(tags, exif=exif)
        if private:
            notes.append(f"Left out of the source's tags, as private: {', '.join(private)}.")
    if tags.profile_space == b"RGB " and pixels.ndim == 2 and not tags.channels:
        pixels = np.dstack([pixels] * 3)  # a grey file may not hold an RGB profile
    elif tags.profile_space == b"GRAY" and pixels.ndim == 3:
        tags = replace(tags, icc_profile=None)
    inside = len(json.dumps(image.provenance)) <= target.longest_record
    fitted = replace(
        fitted, pixels=pixels, tags=tags, provenance=image.provenance if inside else None
    )
    with replacing(path) as stream:
        kind.call("write", stream, fitted, kind.title, compress)
    if image.provenance and not inside:
        write_beside(path, image.provenance)
    return notes


def write_in_tiles(
    path: Path,
    like: Image,
    shape: tuple[int, ...],
    tiles: Iterable[Array],
    side: int,
    compress: bool = True,
) -> None:
    """Save a TIFF from its square `tiles`, in reading order. `like` has its type and tags."""
    with replacing(path) as stream:
        _write_tiles(stream, like, shape, tiles, side, compress)


def encode_image(image: Image) -> bytes:
    """An image's pixels alone, packed without loss, for a saved file to keep."""
    stream, fits = io.BytesIO(), image.pixels.dtype in (np.uint8, np.uint16)
    kind = WRITERS[".png" if fits else ".tif"]
    kind.call("write", stream, Image(image.pixels, image.alpha), kind.title, True)
    return stream.getvalue()


def with_marks(image: Image) -> Image:
    """The image with its missing pixels marked by a value, if its source marked them so."""
    mark, alpha, dtype = image.tags.no_data, image.alpha, image.pixels.dtype
    if mark is None:
        return image
    whole = dtype.kind != "f"
    fits = not whole or (mark % 1 == 0 and np.iinfo(dtype).min <= mark <= full_scale(dtype))
    if not fits or (alpha is not None and ((alpha > 0) & (alpha < alpha.max())).any()):
        return replace(image, tags=replace(image.tags, no_data=None))
    values, absent = image.values.copy(), np.False_ if alpha is None else alpha == 0
    found = marked(values, mark)
    values[absent & ~found] = mark
    if whole:  # a pixel that is there must not come to have the mark by chance
        values[(found & ~absent)[..., None] & (values == mark)] = mark + (-1 if mark > 0 else 1)
    return replace(Image.of(values, None, image.tags), provenance=image.provenance)


def _as_picture(image: Image, target: Holds, notes: list[str]) -> Image:
    tags, opacity, alpha = image.tags, opacity_of(image.pixels, image.alpha), None
    pixels = _fit_depth(image.pixels, opacity, target.bits, notes)
    if opacity is not None and target.alpha:
        alpha = np.rint(opacity * np.float32(full_scale(pixels.dtype))).astype(pixels.dtype)
    elif opacity is not None:
        notes.append("This format holds no transparency; PNG and TIFF keep it.")
    if image.bands is not None and not are_rgb(tags.channels):
        notes.append("This format holds the channels only as one picture; TIFF keeps them apart.")
    if tags.georeference:
        notes.append("This format holds no georeferencing; TIFF keeps it.")
    if not target.tags and (profile_of(image) or tags.exif):
        notes.append("This format holds no colour profile or EXIF; PNG and TIFF keep them.")
        tags = replace(tags, icc_profile=None, exif=None, gamma=None, chromaticity=())
    size = tags.physical_size
    if size and min(size) < target.smallest_pixel:
        tags = tags.sized(size)
        notes += (
            [] if target.tags else ["This format cannot hold the pixel size; PNG and TIFF keep it."]
        )
    if pixels is not image.pixels or tags.rescale != (1, 0):  # the values are no longer in the unit
        tags = replace(tags, unit=None, window=None)
    return Image(pixels, alpha, replace(tags, channels=()))


def _fit_depth(pixels: Array, opacity: Array | None, bits: int | None, notes: list[str]) -> Array:
    if bits is None or (pixels.dtype.kind == "u" and pixels.itemsize * 8 <= bits):
        return pixels
    there = pixels if opacity is None else pixels[opacity > 0]
    low, high = float(there.min(initial=0)), float(there.max()) if there.size else 0
    if pixels.dtype.kind == "f":
        high = 1 if low == 0 and 1 / 256 < high <= 1 else max(high, low + 1e-30)
    else:  # 12-bit data in a 16-bit file fills the range as well
        high = low + 2 ** max(int(high - low).bit_length(), 1) - 1
    top = 2**bits - 1
    notes.append(
        f"This format cannot hold {pixels.dtype.name} pixels, so values {low:g} to {high:g} were "
        f"scaled to 0 to {top}; TIFF keeps them as they are."
    )
    scaled = np.nan_to_num((pixels.astype(np.float32).clip(low, high) - low) * (top / (high - low)))
    return np.asarray(np.rint(scaled).clip(0, top), f"uint{bits}")
