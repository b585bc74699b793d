"""Reading PNG, JPEG, BMP, WebP and PGM. Pillow would cut 16-bit pixels to 8."""

import io
import math
from typing import Any, BinaryIO, cast

import imagecodecs
import numpy as np
import PIL.Image

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files.images import xmp
from sparsegui.files.images.decoded import Decoded
from sparsegui.files.images.exif import camera_exif
from sparsegui.files.images.planes import Plane
from sparsegui.files.images.profiles import with_primaries
from sparsegui.files.images.radiometric import with_layers
from sparsegui.imaging.image import Tags, check_size, pixel_size_from
from sparsegui.imaging.lengths import MICRONS_AN_INCH

PIL.Image.MAX_IMAGE_PIXELS = None  # `check_size` holds our own limit

ORIENTATION = 0x0112
PNG_DEPTH_OFFSET = 24
PREVIEW_SIZE = (256, 256)
PILLOW_NAMES = {"PNG": "PNG", "JPEG": "JPEG", "WebP": "WEBP", "BMP": "BMP", "PGM": "PPM"}


def planes(stream: BinaryIO) -> list[Plane]:
    picture = Plane(0, lambda: _read(stream), preview=lambda: _read(stream, small=True))
    return [with_layers(picture, stream) if stream.read(2) == b"\xff\xd8" else picture]


def _read(stream: BinaryIO, small: bool = False) -> Decoded:
    stream.seek(0)
    _check_canvas(stream.read(30))
    stream = io.BufferedReader(cast(io.RawIOBase, stream))
    try:
        opened = PIL.Image.open(stream, formats=list(PILLOW_NAMES.values()))
    except PIL.UnidentifiedImageError:
        raise InputError("the image's header is damaged or incomplete.") from None
    check_size(*opened.size)
    if small:
        opened.draft(None, PREVIEW_SIZE)
    if opened.format == "PNG":  # Pillow's decoder passes over the pixels' checksums
        opened.verify()
        opened = PIL.Image.open(stream, formats=list(PILLOW_NAMES.values()))
    stream.seek(PNG_DEPTH_OFFSET)
    bits = stream.read(1)[0] if opened.format == "PNG" else 0
    if bits in (2, 4) and opened.mode == "L" and opened.info.get("transparency", 255) < 2**bits:
        opened.info["transparency"] *= 255 // (2**bits - 1)  # Pillow widens the pixels but not this
    samples = _deep_samples(stream, opened) if bits == 16 or _is_deep(opened) else _samples(opened)
    exif = opened.getexif()
    across, down = opened.info.get("dpi", (0, 0))
    tags = Tags(
        None if opened.mode == "CMYK" else opened.info.get("icc_profile"),
        camera_exif(exif),
        pixel_size_from(across, down, MICRONS_AN_INCH),
    )
    if not (tags.icc_profile or "srgb" in opened.info):  # either overrules these
        tags = with_primaries(tags, opened.info.get("gamma"), opened.info.get("chromaticity", ()))
    tags = xmp.described(tags, opened.info.get("xmp"), samples.shape)
    return Decoded(samples, tags, exif.get(ORIENTATION, 1))


def _check_canvas(header: bytes) -> None:
    """Pillow claims the memory for a WebP's canvas before it tells the size."""
    if header[8:16] == b"WEBPVP8X":
        check_size(*(int.from_bytes(header[at : at + 3], "little") + 1 for at in (24, 27)))


def _is_deep(opened: Any) -> bool:
    if opened.format != "PPM":
        return False
    decoder = opened.tile[0].args  # (layout, largest value), unless that is 255 or 65535
    return bool(opened.mode == "I" or (isinstance(decoder, tuple) and decoder[-1] > 255))


def _deep_samples(stream: BinaryIO, opened: Any) -> Array:
    stream.seek(0)
    content = stream.read()
    if opened.format == "PNG":
        return np.asarray(imagecodecs.png_decode(content))
    shape = opened.height, opened.width, len(opened.getbands())
    body = content[opened.tile[0].offset :]
    if opened.tile[0].codec_name == "ppm_plain":
        return np.array(body.split(), np.uint16).reshape(shape)
    return np.frombuffer(body, ">u2", math.prod(shape)).reshape(shape)


def _samples(opened: PIL.Image.Image) -> Array:
    mode = "L" if opened.mode in ("1", "L", "LA") else "F" if opened.mode == "F" else "RGB"
    if opened.has_transparency_data:
        mode += "A"
    return np.asarray(opened if opened.mode == mode else opened.convert(mode))
