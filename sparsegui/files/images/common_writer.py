"""Writing PNG, JPEG, BMP, WebP and PGM."""

import io
import json
import struct
import zlib
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
import PIL.Image

from sparsegui.files.images import xmp
from sparsegui.files.images.common import PILLOW_NAMES
from sparsegui.files.images.formats import PNG, WRITERS
from sparsegui.files.images.profiles import profile_of
from sparsegui.files.provenance import PNG_KEYWORD, png_chunk, with_chunks
from sparsegui.imaging.image import Image
from sparsegui.imaging.lengths import MICRONS_AN_INCH

PNG_FRACTIONS = 100_000
SAVE_OPTIONS: dict[str, dict[str, Any]] = {
    "JPEG": {"quality": 95, "subsampling": 0},
    "WEBP": {"lossless": True, "method": 2},
}


def write(stream: BinaryIO, image: Image, title: str, _: bool) -> None:
    if (format_name := PILLOW_NAMES[title]) == "PNG":
        _write_png(stream, image)
        return
    options: dict[str, Any] = {"icc_profile": profile_of(image), "exif": image.tags.exif}
    options["xmp"] = xmp.packet(image.tags, image.pixels.shape)
    options["comment"] = image.provenance and json.dumps(image.provenance).encode()
    options = {name: value for name, value in options.items() if value}
    resolution = {}
    (holds,) = {each.holds for each in WRITERS.values() if each.title == title}
    if holds and image.tags.pixel_size and min(image.tags.pixel_size) >= holds.smallest_pixel:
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
    if tags.gamma:
        chunks.append(b"gAMA" + struct.pack(">I", round(tags.gamma * PNG_FRACTIONS)))
    if tags.chromaticity:
        corners = (round(each * PNG_FRACTIONS) for each in tags.chromaticity)
        chunks.append(b"cHRM" + struct.pack(">8I", *corners))
    if packet := xmp.packet(tags, image.pixels.shape):
        chunks.append(xmp.PNG_CHUNK + packet)
    if tags.pixel_size and min(tags.pixel_size) >= PNG.smallest_pixel:
        a_metre = [round(1e6 / size) for size in tags.pixel_size]
        chunks.append(b"pHYs" + struct.pack(">IIB", *a_metre, 1))
    if image.provenance:
        chunks.append(png_chunk(image.provenance))
    stream.writelines(with_chunks(encoded, chunks))


def record(stream: BinaryIO) -> str:
    about = PIL.Image.open(stream).info
    return str(about.get(PNG_KEYWORD) or about.get("comment", b"").decode("latin-1"))
