"""Decoding a TIFF's pages, and making sense of their samples."""

import math
import mmap
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import imagecodecs
import numpy as np
import tifffile
from PIL.Image import Exif
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from sparsegui.arrays import Array, full_scale
from sparsegui.errors import require
from sparsegui.files.images import geotiff, xmp
from sparsegui.files.images.decoded import Decoded
from sparsegui.files.images.exif import camera_exif
from sparsegui.files.images.instruments import Instrument, field_height
from sparsegui.imaging.channels import are_rgb
from sparsegui.imaging.image import Tags, check_size

# tifffile's own decoder stops early in some of these, without a word.
FAXES = (COMPRESSION.CCITTRLE, COMPRESSION.CCITTFAX3, COMPRESSION.CCITTFAX4)
JPEGS = (COMPRESSION.JPEG, COMPRESSION.ALT_JPEG, COMPRESSION.JPEG_LOSSY)
LABS = (PHOTOMETRIC.CIELAB, PHOTOMETRIC.ICCLAB)
EXIF_TAGS = ("Make", "Model", "DateTime", "Artist", "Copyright", "ExifTag", "GPSTag")
ALPHAS = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)


def stored_samples(page: Any, start: int | None = None, out: Array | None = None) -> Array:
    """H×W×samples, however they were stored. From a `start`, those of a plane like this page.

    They may be put into `out`, which saves a copy.
    """
    key, file = page.keyframe, page.parent.filehandle
    _check(page, key)
    if start is not None:
        file.seek(start)
        samples = file.read_array(key.parent.byteorder + key.dtype.char, key.size, out=out)
    elif key.compression in FAXES or _is_converted(key) or _has_mask_inside(key):
        return _through_libtiff(page)
    else:
        samples = page.asarray(out=out)
    planes = samples.reshape(key.shaped)[:, 0]
    return planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, -1)


def _check(page: Any, key: Any) -> None:
    check_size(key.imagewidth, key.imagelength * key.imagedepth, key.samplesperpixel)
    check_size(key.tilewidth, key.tilelength * key.tiledepth, key.samplesperpixel)
    if key.imagedepth > 1 or key.dtype is None or key.dtype.kind not in "buif":
        raise NotImplementedError("its pages are volumes, or its pixels are not plain numbers")
    if key.compression not in tifffile.TIFF.DECOMPRESSORS and key.compression not in FAXES:
        raise NotImplementedError(
            f"its compression is {getattr(key.compression, 'name', 'unknown')}"
        )
    # tifffile would fill in black.
    enough = key.is_contiguous or len(page.dataoffsets) >= math.prod(key.chunked)
    require(enough, "some of its pixels are missing")
    end = max(np.add(page.dataoffsets, page.databytecounts))
    require(end <= page.parent.filehandle.size, "its pixels end early")


def _is_converted(key: Any) -> bool:
    """Whether it is left to libtiff to make RGB of it."""
    luma = key.photometric == PHOTOMETRIC.YCBCR and key.compression not in JPEGS
    apart = key.compression in JPEGS and key.planarconfig == tifffile.PLANARCONFIG.SEPARATE
    apart = apart and key.photometric in (PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR)
    return bool(luma or apart or key.compression == COMPRESSION.OJPEG)


def _has_mask_inside(key: Any) -> bool:
    """LERC keeps NaN so, which tifffile turns into 0."""
    return bool(key.compression == COMPRESSION.LERC and key.dtype.kind == "f")


def _through_libtiff(page: Any) -> Array:
    key = page.keyframe
    with mmap.mmap(page.parent.filehandle.fileno(), 0, access=mmap.ACCESS_READ) as content:
        samples = imagecodecs.tiff_decode(content, index=page.index, asrgb=_is_converted(key))
    # Whether converted colours come plane by plane depends on the library's version.
    if key.shaped[0] > 1 and samples.shape[1:] == (key.imagelength, key.imagewidth):
        samples = np.moveaxis(samples, 0, -1)
    return np.atleast_3d(samples)[..., : key.samplesperpixel]


def decode_channels(
    key: Any, pages: Sequence[Callable[..., Array]], instrument: Instrument, series: int
) -> Decoded:
    """Microscopes store each channel as a page of its own."""
    _check(key, key)
    values = np.empty((len(pages), key.imagelength, key.imagewidth), key.dtype)
    for plane, read in zip(values, pages, strict=True):
        if not np.may_share_memory(samples := read(out=plane), plane):
            plane[:] = samples[..., 0]
    values = values * np.uint8(255) if values.dtype == bool else values
    tags = replace(_tags(key, instrument, series), channels=instrument.channels(series, len(pages)))
    return Decoded(np.moveaxis(values, 0, -1), tags, _orientation(key))


def decode_page(
    page: Any, samples: Array, instrument: Instrument, series: int = 0, channels: bool = False
) -> Decoded:
    """A page's samples as a frame, with its tags.

    With `channels`, the file has said that the samples are a microscope's.
    """
    tags = _tags(page, instrument, series)
    if channels:
        tags = replace(tags, channels=instrument.channels(series, samples.shape[2]))
        return Decoded(samples, tags, _orientation(page))
    if page.photometric != PHOTOMETRIC.PALETTE and page.bitspersample < 8:
        samples = samples * np.uint8(255 // (2**page.bitspersample - 1))
    values, alpha = _without_alpha(page, samples, tags)
    values, count = _in_colours(page, values)
    bands = geotiff.bands_of(page, values.shape[2], count == 3)
    if any(at.name or at.scale for at in bands) or not (len(bands) == 1 or are_rgb(bands)):
        tags = replace(tags, channels=bands, one_page=True)
    elif len(bands) == 1 and (own := instrument.channels(series, 1)) != bands:
        tags = replace(tags, channels=own)
    if alpha is not None:
        values = np.dstack([values, alpha.astype(values.dtype, copy=False)])
    if page.photometric == PHOTOMETRIC.PALETTE and tags.no_data is not None:  # it is an index
        missing = samples[..., 0] == tags.no_data
        return Decoded(values, replace(tags, no_data=None), _orientation(page), missing)
    return Decoded(values, tags, _orientation(page))


def _without_alpha(page: Any, samples: Array, tags: Tags) -> tuple[Array, Array | None]:
    """The other samples, and straight alpha if there is any."""
    extras, count = list(page.extrasamples), samples.shape[2]
    if page.photometric == PHOTOMETRIC.RGB and count == 4 and not tags.georeference:
        if not extras and page.planarconfig == tifffile.PLANARCONFIG.CONTIG:
            extras = [EXTRASAMPLE.UNASSALPHA]  # OpenCV does not declare it
        elif extras == [EXTRASAMPLE.UNSPECIFIED] and np.all(samples[..., 3] == samples[0, 0, 3]):
            return samples[..., :3], None  # mere padding
    found = [number for number, kind in enumerate(extras, count - len(extras)) if kind in ALPHAS]
    if not found:
        return samples, None
    alpha, white = samples[..., found[0]], full_scale(samples.dtype)
    values = samples[..., :-1] if found[0] == count - 1 else np.delete(samples, found[0], axis=2)
    if (top := _top(page, samples)) != white:
        alpha = (alpha * (white / top) + 0.5).astype(samples.dtype)
    if extras[found[0] - count] == EXTRASAMPLE.ASSOCALPHA:
        straight = values * (white / np.maximum(alpha, 1e-6, dtype=np.float32))[..., None]
        values = straight if samples.dtype.kind == "f" else np.rint(straight).clip(0, white)
    return values.astype(samples.dtype, copy=False), alpha


def _in_colours(page: Any, values: Array) -> tuple[Array, int]:
    """Grey or RGB, and any further bands. Also returns how many of them the colours are."""
    kind, white = page.photometric, full_scale(values.dtype)
    if "PhotometricInterpretation" not in page.tags and page.bitspersample > 1:
        kind = PHOTOMETRIC.MINISBLACK
    if kind == PHOTOMETRIC.PALETTE:
        table = page.colormap >> 8 if page.colormap.max() > 255 else page.colormap
        return table.T.astype(np.uint8)[values[..., 0].astype(np.intp)], 3
    if kind == PHOTOMETRIC.MINISWHITE:
        return ~values if values.dtype.kind == "i" else _top(page, values) - values, 1
    if kind == PHOTOMETRIC.SEPARATED and values.shape[2] == 4:
        paper = white - values.astype(np.float32)
        return (paper[..., :3] * paper[..., 3:] / white).astype(values.dtype), 3
    if kind in LABS and values.shape[2] == 3 and values.dtype.kind == "u":
        return _from_lab(values, kind == PHOTOMETRIC.CIELAB), 3
    if kind in (PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR):
        return values, 3
    if kind in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.SEPARATED) or values.shape[2] == 1:
        return values, 1
    raise NotImplementedError(f"its colours are stored as {getattr(kind, 'name', kind)}")


def _from_lab(values: Array, signed: bool) -> Array:
    middle = values.dtype.type(full_scale(values.dtype) // 2 + 1)
    unsigned = values ^ np.array([0, middle, middle], values.dtype) * signed
    lab = unsigned * np.float32(128 / middle) - np.array([0, 128, 128], np.float32)
    lab[..., 0] = values[..., 0] * np.float32(100 / full_scale(values.dtype))
    profiles = imagecodecs.cms_profile("lab4"), imagecodecs.cms_profile("srgb")
    return imagecodecs.cms_transform(
        lab, *profiles, colorspace="lab", outcolorspace="rgb", outdtype=values.dtype
    )


def _top(page: Any, samples: Array) -> float:
    return 2**page.bitspersample - 1 if 8 < page.bitspersample < 16 else full_scale(samples.dtype)


def _tags(page: Any, instrument: Instrument, series: int) -> Tags:
    exif, tiff = Exif(), page.parent
    if not tiff.is_bigtiff and any(name in tiff.pages.first.tags for name in EXIF_TAGS):
        tiff.filehandle.seek(0)
        exif.load_from_fp(tiff.filehandle)
    converted = page.photometric in (PHOTOMETRIC.SEPARATED, *LABS)
    tags = Tags(
        None if converted else page.iccprofile, camera_exif(exif), instrument.resolution(page)
    )
    tags = xmp.described(tags, page.tags.valueof("XMP"), (page.imagelength, page.imagewidth))
    tags = instrument.described(geotiff.described(tags, page), page, series)
    return replace(tags, field_height=field_height(page))


def _orientation(page: Any) -> int:
    return int(page.tags.valueof("Orientation", 1))
