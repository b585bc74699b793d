"""Writing TIFF: bands in one page as GDAL reads them, or a page a channel as Fiji does."""

import json
import math
import os
import struct
from collections.abc import Iterable
from typing import Any, BinaryIO

import numpy as np
import tifffile
from PIL.Image import Exif
from PIL.TiffImagePlugin import ImageFileDirectory_v2

from sparsegui.arrays import Array
from sparsegui.files.images import geotiff, xmp
from sparsegui.files.images.exif import SUB_DIRECTORIES, camera_tags
from sparsegui.files.images.profiles import profile_of
from sparsegui.imaging.channels import are_rgb, channels_of
from sparsegui.imaging.image import Image
from sparsegui.parallel import thread_count

LONG, XMP = 4, 700
CLASSIC_TIFF_BYTES = 2**32 - 2**27  # leaves room for what compression can add to noise
IMAGEJ_TYPES = (np.uint8, np.uint16, np.int16, np.float32)
FINEST_RESOLUTION = 2**32 - 1
TILES_AT_ONCE_BYTES = 32 << 20
LZW_GROWTH = 1.5  # of noise, at worst


def write(stream: BinaryIO, image: Image, _: str, compress: bool) -> None:
    values, tags = image.values, image.tags
    big = values.nbytes + (0 if image.alpha is None else image.alpha.nbytes) > CLASSIC_TIFF_BYTES
    exif = Exif()
    exif.load(tags.exif or b"")
    camera = camera_tags(exif)
    directories = {at: camera[at] for at in SUB_DIRECTORIES if at in camera and not big}
    texts = {tag: text for tag, text in camera.items() if isinstance(text, str)}
    extra: list[Any] = [(tag, "s", 0, text.encode(), True) for tag, text in texts.items()]
    # tifffile refuses to write pointers to directories, so reserve their places under other codes.
    extra += [(pointer - 1, LONG, 1, 0, True) for pointer in directories]
    if packet := xmp.packet(tags, values.shape):
        extra.append((XMP, "B", len(packet), packet, True))
    paged = len(tags.channels) > 1 and not (tags.one_page or tags.georeference or big)
    paged = paged and image.alpha is None and values.dtype in IMAGEJ_TYPES
    samples, layout = _as_pages(image) if paged else _as_bands(image)
    tifffile.imwrite(
        stream,
        samples,
        bigtiff=big,
        byteorder="<",
        maxworkers=thread_count(),
        software="sparsegui",
        extratags=extra + geotiff.tags_for(tags, 1 if paged else values.shape[2]),
        **layout,
        **(packing(values.dtype) if compress else {}),
    )
    for pointer, entries in directories.items():
        _append_directory(stream, pointer, entries)


def write_tiles(
    stream: BinaryIO,
    like: Image,
    shape: tuple[int, ...],
    tiles: Iterable[Array],
    side: int,
    compress: bool,
) -> None:
    """An image of `shape` that is never whole in memory, with the type and the tags of `like`."""
    (_, _, count), dtype, channels = like.values.shape, like.values.dtype, like.tags.channels
    layout = _as_bands(like)[1]
    colours = [each.colour for each in channels]
    if count > 1 and colours == [at.colour for at in channels_of(count)] and like.tags.banded:
        # Nobody said that the first three bands are red, green and blue.
        layout |= {"photometric": "minisblack", "extrasamples": ["unspecified"] * (count - 1)}
    padded = math.prod(-(-each // side) * side for each in shape) * count * dtype.itemsize
    tifffile.imwrite(
        stream,
        iter(tiles),
        shape=(*shape, count) if count > 1 else shape,
        dtype=dtype,
        tile=(side, side),
        bigtiff=padded * (LZW_GROWTH if compress and dtype == np.uint8 else 1) > CLASSIC_TIFF_BYTES,
        byteorder="<",
        maxworkers=thread_count(),
        buffersize=TILES_AT_ONCE_BYTES,
        software="sparsegui",
        extratags=geotiff.tags_for(like.tags, count),
        **layout,
        **(packing(dtype) if compress else {}),
    )


def write_frames(
    stream: BinaryIO, like: Image, images: Iterable[Image], sizes: tuple[int, int], compress: bool
) -> None:
    """Write times of planes as one TIFF: a hyperstack, where ImageJ has one for such pixels."""
    values, tags = like.values, like.tags
    rgb = values.shape[2] == 3 and not tags.channels
    big = (
        math.prod(sizes)
        * (values.nbytes + (like.alpha is not None) * values[..., 0].nbytes)
        * LZW_GROWTH
        > CLASSIC_TIFF_BYTES
    )
    paged = values.dtype in ((np.uint8,) if rgb else IMAGEJ_TYPES) and like.alpha is None
    paged = paged and not (big or tags.georeference)
    if paged and tags.channels:
        samples, layout = _as_pages(like)
        pages: Iterable[Array] = (at for each in images for at in np.moveaxis(each.values, 2, 0))
    else:
        samples, layout = _as_bands(like)
        pages = (_as_bands(each)[0] for each in images)
        axes = "YXS"[: samples.ndim]
        if paged:
            layout = _as_pages(like)[1] | {
                key: layout[key] for key in ("photometric", "iccprofile")
            }
            layout["metadata"] = {
                key: at for key, at in layout["metadata"].items() if key in ("unit", "Info")
            }
        layout["metadata"] = (layout["metadata"] or {}) | {"axes": axes}
    about = layout["metadata"]
    about["axes"] = "TZ" + about["axes"]
    about |= {"spacing": tags.plane_step, "unit": "micron"} if tags.plane_step else {}
    about |= {"finterval": tags.time_step} if tags.time_step and sizes[0] > 1 else {}
    packet = xmp.packet(tags, values.shape)
    extra: list[Any] = [(XMP, "B", len(packet), packet, True)] if packet else []
    tifffile.imwrite(
        stream,
        map(np.ascontiguousarray, pages),
        shape=(*sizes, *samples.shape),
        dtype=values.dtype,
        bigtiff=big,
        byteorder="<",
        software="sparsegui",
        extratags=extra + geotiff.tags_for(tags, 1 if paged else values.shape[2]),
        **layout,
        **(packing(values.dtype) if compress else {}),
    )


def packing(dtype: np.dtype[Any]) -> dict[str, Any]:
    """ImageJ 1.53 undoes a predictor only after LZW, and misreads Deflate with one unawares."""
    if dtype == np.uint8:
        return {"compression": "lzw", "predictor": True}
    return {"compression": "zlib", "compressionargs": {"level": 1}}


def _as_bands(image: Image) -> tuple[Array, dict[str, Any]]:
    values, tags, size = image.values, image.tags, image.tags.pixel_size
    rgb = are_rgb(tags.channels[:3]) if tags.channels else values.shape[2] == 3
    extras = ["unspecified"] * (values.shape[2] - (3 if rgb else 1))
    if image.alpha is not None:
        values, extras = np.dstack([values, image.alpha]), [*extras, "unassalpha"]
    fits = size and 1e4 / min(size) <= FINEST_RESOLUTION
    return values if values.shape[2] > 1 else values[..., 0], {
        "photometric": "rgb" if rgb else "minisblack",
        "planarconfig": "contig" if values.shape[2] > 1 else None,
        "extrasamples": extras or None,
        "resolution": (1e4 / size[0], 1e4 / size[1]) if size and fits else None,
        "resolutionunit": "centimeter" if fits else None,
        "iccprofile": profile_of(image),
        "description": json.dumps(image.provenance) if image.provenance else None,
        "metadata": None,
    }


def _as_pages(image: Image) -> tuple[Array, dict[str, Any]]:
    tags, size = image.tags, image.tags.physical_size
    ramps = [np.outer(at.colour, np.arange(256) / 255).round().astype("u1") for at in tags.channels]
    about: dict[str, Any] = {"axes": "CYX", "mode": "composite", "LUTs": ramps}
    if any(each.name for each in tags.channels):
        about["Labels"] = [each.name for each in tags.channels]
    about |= {"unit": "micron"} if size else {}
    about |= {"Info": json.dumps(image.provenance)} if image.provenance else {}
    return np.moveaxis(image.values, -1, 0), {
        "imagej": True,
        "photometric": "minisblack",
        "resolution": size and (1 / size[0], 1 / size[1]),
        "metadata": about,
    }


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


def record(stream: BinaryIO) -> str:
    with tifffile.TiffFile(stream) as tiff:
        return (tiff.imagej_metadata or {}).get("Info") or tiff.pages.first.description
