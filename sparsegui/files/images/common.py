"""PNG, JPEG, BMP, WebP and PGM. Pillow does all but 16-bit pixels, which it would cut to 8."""

import io
import json
import math
import struct
import zlib
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
import PIL.Image

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files.images.decoded import Decoded, PageOffsets
from sparsegui.files.images.exif import camera_exif
from sparsegui.files.provenance import PNG_KEYWORD, png_chunk, with_chunks
from sparsegui.imaging.image import MICRONS_AN_INCH, Image, Tags, check_size, pixel_size_from

PIL.Image.MAX_IMAGE_PIXELS = None  # `check_size` holds our own limit

ORIENTATION = 0x0112
PNG_DEPTH_OFFSET = 24
PILLOW_NAMES = {"PNG": "PNG", "JPEG": "JPEG", "WebP": "WEBP", "BMP": "BMP", "PGM": "PPM"}
SAVE_OPTIONS: dict[str, dict[str, Any]] = {
    "JPEG": {"quality": 95, "subsampling": 0},
    "WEBP": {"lossless": True, "method": 2},
}


def read(stream: BinaryIO, _: PageOffsets) -> Decoded:
    _check_canvas(stream.read(30))
    try:
        opened = PIL.Image.open(stream, formats=list(PILLOW_NAMES.values()))
    except PIL.UnidentifiedImageError:
        raise InputError("the image's header is damaged or incomplete.") from None
    check_size(*opened.size)
    if opened.format == "PNG":  # Pillow's decoder passes over the pixels' checksums
        opened.verify()
        opened = PIL.Image.open(stream, formats=list(PILLOW_NAMES.values()))
    samples = _deep_samples(stream, opened) if _is_deep(stream, opened) else _samples(opened)
    exif = opened.getexif()
    across, down = opened.info.get("dpi", (0, 0))
    tags = Tags(
        None if opened.mode == "CMYK" else opened.info.get("icc_profile"),
        camera_exif(exif),
        pixel_size_from(across, down, MICRONS_AN_INCH),
    )
    return Decoded(samples, tags, exif.get(ORIENTATION, 1))


def _check_canvas(header: bytes) -> None:
    """Pillow claims the memory for a WebP's canvas before it tells the size."""
    if header[8:16] == b"WEBPVP8X":
        check_size(*(int.from_bytes(header[at : at + 3], "little") + 1 for at in (24, 27)))


def _is_deep(stream: BinaryIO, opened: Any) -> bool:
    if opened.format == "PPM":
        decoder = opened.tile[0].args  # (layout, largest value), unless that is 255 or 65535
        return bool(opened.mode == "I" or (isinstance(decoder, tuple) and decoder[-1] > 255))
    stream.seek(PNG_DEPTH_OFFSET)
    return bool(opened.format == "PNG" and stream.read(1) == b"\x10")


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


def write(stream: BinaryIO, image: Image, title: str) -> None:
    if (format_name := PILLOW_NAMES[title]) == "PNG":
        _write_png(stream, image)
        return
    options: dict[str, Any] = {"icc_profile": image.tags.icc_profile, "exif": image.tags.exif}
    options["comment"] = image.provenance and json.dumps(image.provenance).encode()
    options = {name: value for name, value in options.items() if value}
    resolution = {}
    if image.tags.pixel_size:
        resolution = {"dpi": [MICRONS_AN_INCH / size for size in image.tags.pixel_size]}
    # Given a real file, Pillow writes past the stream and can miss a full disk.
    encoded = io.BytesIO()
    PIL.Image.fromarray(image.with_alpha()).save(
        encoded, format_name, **options, **resolution, **SAVE_OPTIONS.get(format_name, {})
    )
    stream.write(encoded.getbuffer())


def _write_png(stream: BinaryIO, image: Image) -> None:
    encoded = imagecodecs.png_encode(
        np.ascontiguousarray(image.with_alpha()),
        level=1,
        strategy=imagecodecs.PNG.STRATEGY.RLE,
        filter=imagecodecs.PNG.FILTER.UP,
    )
    tags, chunks = image.tags, []
    if tags.icc_profile:
        chunks.append(b"iCCP" + b"profile\0\0" + zlib.compress(tags.icc_profile))
    if tags.exif:
        chunks.append(b"eXIf" + tags.exif.removeprefix(b"Exif\0\0"))
    if tags.pixel_size:
        a_metre = [round(1e6 / size) for size in tags.pixel_size]
        chunks.append(b"pHYs" + struct.pack(">IIB", *a_metre, 1))
    if image.provenance:
        chunks.append(png_chunk(image.provenance))
    stream.writelines(with_chunks(encoded, chunks))


def record(stream: BinaryIO) -> str:
    about = PIL.Image.open(stream).info
    return str(about.get(PNG_KEYWORD) or about.get("comment", b"").decode("latin-1"))
