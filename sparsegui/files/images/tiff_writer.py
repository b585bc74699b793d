"""Writing TIFF."""

import json
import os
import struct
from typing import Any, BinaryIO

import tifffile
from PIL.Image import Exif
from PIL.TiffImagePlugin import ImageFileDirectory_v2

from sparsegui.files.images.exif import SUB_DIRECTORIES, camera_tags
from sparsegui.imaging.image import Image

LONG = 4
CLASSIC_TIFF_BYTES = 2**32 - 2**25


def write_tiff(stream: BinaryIO, image: Image) -> None:
    samples, tags = image.with_alpha(), image.tags
    big = samples.nbytes > CLASSIC_TIFF_BYTES
    exif = Exif()
    exif.load(tags.exif or b"")
    camera = camera_tags(exif)
    directories = {at: camera[at] for at in SUB_DIRECTORIES if at in camera and not big}
    texts = {tag: text for tag, text in camera.items() if isinstance(text, str)}
    extra: list[Any] = [(tag, "s", 0, text.encode(), True) for tag, text in texts.items()]
    # tifffile refuses to write pointers to directories, so reserve their places under other codes.
    extra += [(pointer - 1, LONG, 1, 0, True) for pointer in directories]
    size = tags.pixel_size
    tifffile.imwrite(
        stream,
        samples,
        bigtiff=big,
        byteorder="<",
        photometric="rgb" if image.pixels.ndim == 3 else "minisblack",
        planarconfig="contig" if samples.ndim == 3 else None,
        extrasamples=None if image.alpha is None else ["unassalpha"],
        resolution=(1e4 / size[0], 1e4 / size[1]) if size else None,
        resolutionunit="centimeter" if size else None,
        iccprofile=tags.icc_profile,
        description=json.dumps(image.provenance) if image.provenance else None,
        metadata=None,
        software="sparsegui",
        extratags=extra,
    )
    for pointer, entries in directories.items():
        _append_directory(stream, pointer, entries)


def _append_directory(stream: BinaryIO, pointer: int, entries: dict[int, Any]) -> None:
    stream.seek(0)
    with tifffile.TiffFile(stream) as tiff:
        reserved = tiff.pages.first.tags[pointer - 1].offset
    directory = ImageFileDirectory_v2(prefix=b"II", group=pointer)
    directory.update(entries)
    start = stream.seek(0, os.SEEK_END)
    start += stream.write(b"\0" * (start % 2))
    stream.write(directory.tobytes(start))
    stream.seek(reserved)
    stream.write(struct.pack("<HHII", pointer, LONG, 1, start))
