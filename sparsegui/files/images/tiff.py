"""TIFF, where each page or group of channel pages is one frame."""

import json
import math
import os
import struct
from typing import Any, BinaryIO

import numpy as np
import tifffile
from PIL.Image import Exif
from PIL.TiffImagePlugin import ImageFileDirectory_v2
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from sparsegui.arrays import Array, full_scale
from sparsegui.errors import InputError
from sparsegui.files.images.decoded import Decoded, PageOffsets
from sparsegui.files.images.exif import SUB_DIRECTORIES, camera_exif, camera_tags
from sparsegui.files.images.instruments import field_height, instrument_size, resolution_size
from sparsegui.imaging.image import Image, Tags, check_size

UNMARKED_PREVIEW = 0.55  # of the widest page: narrower ones are thumbnails or pyramid levels
JPEG_COMPRESSIONS = (tifffile.COMPRESSION.JPEG, tifffile.COMPRESSION.OJPEG)
LONG = 4
CLASSIC_TIFF_BYTES = 2**32 - 2**25


def frames(stream: BinaryIO) -> list[PageOffsets]:
    """Thumbnails and masks are no frames."""
    with tifffile.TiffFile(stream) as tiff:
        _check_whole(tiff, stream)  # first: a chain that runs in a circle would be listed for ever
        pages: list[Any] = [page.aspage() for page in tiff.pages]
        numbers = [n for n, page in enumerate(pages) if not (page.is_reduced or page.is_mask)]
        widest = max((pages[n].imagewidth for n in numbers), default=0)
        numbers = [n for n in numbers if pages[n].imagewidth > UNMARKED_PREVIEW * widest]
        groups = _group_channels(tiff, numbers or [0])
        return [{number: pages[number].offset for number in group} for group in groups]


def _check_whole(tiff: Any, stream: BinaryIO) -> None:
    """tifffile only logs a broken chain of pages, which would silently shorten a stack."""
    stream.seek(tiff.pages.next_page_offset)
    if struct.unpack(tiff.tiff.offsetformat, stream.read(tiff.tiff.offsetsize))[0]:
        raise ValueError("some of its pages are missing")
    if tiff.is_imagej and tiff.imagej_metadata.get("images", 1) > len(tiff.pages):
        raise InputError("this ImageJ stack lists only its first page; save it as separate images.")


def _group_channels(tiff: Any, numbers: list[int]) -> list[tuple[int, ...]]:
    """Microscopes store each colour channel as a page of its own."""
    if tiff.is_imagej or tiff.is_ome:
        series = tiff.series[0]
        sizes = dict(zip(series.axes, series.shape, strict=True))  # `sizes` differs by version
        if sizes.get("T", 1) > 1 and sizes.get("Z", 1) > 1:
            raise InputError("it holds a stack for each of several times; save one time point.")
        channels = sizes.get("C", 1)
        composite = (tiff.imagej_metadata or {}).get("mode") == "composite"
        colour = composite or len(numbers) > channels or (tiff.is_ome and channels <= 3)
        if channels > 1 and colour and tiff.pages.first.samplesperpixel == 1:
            if channels > 3:
                raise InputError(f"it has {channels} channels; save up to three to a file.")
            grid = np.reshape(numbers, series.shape[:-2])
            grid = np.moveaxis(grid, series.axes.index("C"), -1).reshape(-1, channels)
            return [tuple(group) for group in grid.tolist()]
    return [(number,) for number in numbers]


def read(stream: BinaryIO, places: PageOffsets) -> Decoded:
    file_size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    with tifffile.TiffFile(stream) as tiff:
        pages = [_page_at(tiff, *place) for place in places.items()]
        for page in pages:
            check_size(page.imagewidth, page.imagelength * page.imagedepth)
            check_size(page.tilewidth, page.tilelength * page.tiledepth)
            # tifffile would fill in black.
            if not page.is_contiguous and len(page.dataoffsets) < math.prod(page.chunked):
                raise ValueError("some of its pixels are missing")
            if max(np.add(page.dataoffsets, page.databytecounts)) > file_size:
                raise ValueError("its pixels end early")
        first = pages[0]
        if len(pages) == 1:
            samples = _interpret(first, _stored_samples(first))
        else:
            planes = [_stored_samples(page) for page in pages]
            samples = np.dstack([*planes, np.zeros_like(planes[0])][:3])
        exif = Exif()
        if not tiff.is_bigtiff:
            stream.seek(0)
            exif.load_from_fp(stream)
        profile = None if first.photometric == PHOTOMETRIC.SEPARATED else first.iccprofile
        size = instrument_size(tiff, first)
        tags = Tags(
            profile,
            camera_exif(exif),
            size or resolution_size(tiff, first),
            calibrated=size is not None,
            field_height=field_height(first),
        )
        return Decoded(samples, tags, int(first.tags.valueof("Orientation", 1)))


def record(stream: BinaryIO) -> str:
    with tifffile.TiffFile(stream) as tiff:
        return tiff.pages.first.description


def _page_at(tiff: Any, number: int, offset: int) -> Any:
    """Going by number would walk through all the pages before it."""
    tiff.filehandle.seek(offset)
    return tifffile.TiffPage(tiff, number) if number else tiff.pages.first


def _stored_samples(page: Any) -> Array:
    """H×W×samples, whether they were stored pixel by pixel or plane by plane."""
    if page.imagedepth > 1 or page.samplesperpixel > 5 or page.dtype.kind not in "buif":
        raise InputError("this TIFF holds neither a grey nor a colour picture.")
    samples = page.asarray(squeeze=False)[:, 0]
    return np.moveaxis(samples, 0, -1).reshape(page.imagelength, page.imagewidth, -1)


def _interpret(page: Any, samples: Array) -> Array:
    """Grey or RGB, followed by straight alpha if the page has any."""
    kind, colours = page.photometric, samples.shape[2] - len(page.extrasamples)
    if kind != PHOTOMETRIC.PALETTE and page.bitspersample < 8:
        samples = samples.astype(np.uint8) * np.uint8(255 // (2**page.bitspersample - 1))
    white = full_scale(samples.dtype)
    pixels, extra = samples[..., :colours], samples[..., colours : colours + 1]
    top = 2**page.bitspersample - 1 if 8 < page.bitspersample < 16 else white
    if top != white:
        extra = (extra * (white / top) + 0.5).astype(samples.dtype)
    if kind == PHOTOMETRIC.PALETTE:
        table = page.colormap >> 8 if page.colormap.max() > 255 else page.colormap
        pixels = table.T.astype(np.uint8)[pixels[..., 0].astype(np.intp)]
    elif kind == PHOTOMETRIC.MINISWHITE:
        pixels = (top - pixels).astype(samples.dtype)
    elif kind == PHOTOMETRIC.SEPARATED and colours == 4:
        paper = white - pixels.astype(np.float32)
        pixels = (paper[..., :3] * paper[..., 3:] / white).astype(samples.dtype)
    elif kind == PHOTOMETRIC.MINISBLACK and samples.shape[2] == 3:
        return samples
    elif kind not in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.RGB) and not (
        kind == PHOTOMETRIC.YCBCR and page.compression in JPEG_COMPRESSIONS
    ):
        raise InputError(f"its colours are stored as {PHOTOMETRIC(kind).name}; save it as RGB.")
    if not page.extrasamples or page.extrasamples[0] == EXTRASAMPLE.UNSPECIFIED:
        return pixels
    if page.extrasamples[0] == EXTRASAMPLE.ASSOCALPHA:
        straight = pixels * (white / np.maximum(extra, 1e-6, dtype=np.float32))
        if samples.dtype.kind != "f":
            straight = np.rint(straight).clip(0, white)
        pixels = straight.astype(samples.dtype)
    return np.dstack([pixels, extra])


def write(stream: BinaryIO, image: Image, _: str) -> None:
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
