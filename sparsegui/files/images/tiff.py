"""The frames in a TIFF: its pages, or the series, times, planes and channels that it describes."""

import math
import re
import struct
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any, BinaryIO

import numpy as np
import tifffile

from sparsegui.arrays import Array
from sparsegui.errors import require
from sparsegui.files.images.decoded import Decoded
from sparsegui.files.images.instruments import Instrument
from sparsegui.files.images.planes import Place, Plane, check_count, next_series, places_in
from sparsegui.files.images.tiff_pages import decode_channels, decode_page, stored_samples
from sparsegui.imaging.image import check_size
from sparsegui.lazy import deferred

WITH_AXES = "imagej ome stk lsm fluoview mmstack scanimage nih svs qpi scn ndpi bif philips"
ASIDES = ("thumbnail", "label", "macro", "overview", "map", "reduced")  # a slide scanner's series
RAW_PHOTOMETRICS = (tifffile.PHOTOMETRIC.CFA, tifffile.PHOTOMETRIC.LINEAR_RAW)
# By tifffile. Pictures that were appended one by one have only a page's own axes.
LABELLED = re.compile(r'"truncated"|"axes": *"[YXS]*[^YXS"]')
_raw_planes = deferred("sparsegui.files.images.camera_raw:planes")


def planes(stream: BinaryIO) -> list[Plane]:
    tiff: Any = tifffile.TiffFile(stream, _multifile=False)
    if _is_camera_raw(first := tiff.pages.first):
        return _raw_planes(stream)
    _check_whole(tiff, stream)  # first: a chain that runs in a circle would be listed for ever
    check_count(len(tiff.pages))
    instrument, found = Instrument(tiff), list[Plane]()
    labelled = LABELLED.search(first.shaped_description or "")
    if labelled or any(getattr(tiff, f"is_{kind}") for kind in WITH_AXES.split()):
        for number, series in enumerate(tiff.series):
            if series.kind in ("generic", "uniform") or (not number and series.ndim < 2):
                break
            if not (number and (series.name.lower() in ASIDES or series.keyframe.is_reduced)):
                found += _of_series(series, number, instrument, next_series(found))
    found = found or _of_pages(tiff, instrument)
    promised = (tiff.imagej_metadata or {}).get("images", 1)
    require(sum(len(at.pages) or 1 for at in found) >= promised, "some of its pages are missing")
    return found


def _is_camera_raw(first: Any) -> bool:
    """Most cameras wrap their data in a TIFF whose first page is only a thumbnail."""
    wrapped = "Make" in first.tags and first.subifds and (first.is_reduced or not first.imagewidth)
    return bool(wrapped or "DNGVersion" in first.tags or first.photometric in RAW_PHOTOMETRICS)


def _check_whole(tiff: Any, stream: BinaryIO) -> None:
    """tifffile only logs a broken chain of pages, which would silently shorten a stack."""
    stream.seek(tiff.pages.next_page_offset)
    (following,) = struct.unpack(tiff.tiff.offsetformat, stream.read(tiff.tiff.offsetsize))
    require(not following, "some of its pages are missing")


def _of_pages(tiff: Any, instrument: Instrument) -> list[Plane]:
    """Previews are no frames. A mask belongs to the page before it."""

    def page_at(number: int, offset: int) -> Any:
        tiff.filehandle.seek(offset)  # to keep every page would fill the memory
        return tifffile.TiffPage(tiff, number) if number else tiff.pages.first

    def read(own: tuple[int, int], mask: tuple[int, int] | None = None) -> Decoded:
        decoded = decode_page(page := page_at(*own), stored_samples(page), instrument)
        there = stored_samples(page_at(*mask))[..., 0] if mask else None
        if there is None or there.shape != decoded.samples.shape[:2]:
            return decoded
        return replace(decoded, missing=there == 0)

    wanted: list[list[tuple[int, int]]] = []
    for number, page in enumerate(each.aspage() for each in tiff.pages):
        if not (page.is_reduced or page.is_mask):
            wanted.append([(number, page.offset)])
        elif wanted and not page.is_reduced:
            wanted[-1][1:] = [(number, page.offset)]
    return [
        Plane(pages[0][0], partial(read, *pages), Place(plane=number))
        for number, pages in enumerate(wanted or [[(0, 0)]])
    ]


def _of_series(series: Any, number: int, instrument: Instrument, first: int) -> Iterator[Plane]:
    key = series.keyframe
    check_count(count := series.size // key.size)
    # The axes that run across pages. What is left of the shape lies within a page.
    ends = takewhile(lambda at: math.prod(series.shape[:at]) < count, range(series.ndim))
    shape = series.shape[: len([*ends])]
    axes = [at if at in "CTZ" else f"{at}{n}" for n, at in enumerate(series.axes[: len(shape)])]
    if key.samplesperpixel > 1 and "C" in axes:
        axes[axes.index("C")] = "pictures"
    pages = _pages_in(series, count)
    grid = np.arange(count).reshape(shape)
    present = np.reshape([each is not None for each in pages], shape)
    for axis in range(grid.ndim):  # a file of a set holds only its own part
        used = present.any(axis=tuple(set(range(grid.ndim)) - {axis}))
        grid, present = grid.compress(used, axis), present.compress(used, axis)
    sizes = {axis: size for axis, size in zip(axes, grid.shape, strict=True) if axis != "C"}
    along = "Z" if "Z" in sizes else next((at for at in reversed(sizes) if at[0] in "IQ"), "Z")
    name = series.name if series.name != series.parent.filename else ""

    def read(group: list[Callable[[], Array]], plane: int) -> Decoded:
        check_size(key.imagewidth, key.imagelength, len(group))
        if len(group) == 1:
            decoded = decode_page(
                key, group[0](), instrument, number, "C" in series.axes[len(shape) :]
            )
        else:
            decoded = decode_channels(key, group, instrument, number)
        return replace(decoded, tags=instrument.placed(decoded.tags, number, plane))

    for at, place in places_in(sizes, first, name, along) if present.any() else ():
        indices = np.ravel(grid[tuple(at.get(axis, slice(None)) for axis in axes)])
        if len(group := [each for index in indices if (each := pages[index])]) == len(indices):
            apart = [Plane(page, partial(read, [one], place.plane)) for page, one in group]
            whole = partial(read, [one for _, one in group], place.plane)
            yield Plane(group[0][0], whole, place, tuple(apart) if len(apart) > 1 else ())


def _pages_in(series: Any, count: int) -> list[tuple[int, Callable[[], Array]] | None]:
    """Each page's number, and what reads it. A large ImageJ stack lists only its first."""
    key = series.keyframe
    if series.is_truncated or (series.kind == "imagej" and series.dataoffset):
        starts = range(series.dataoffset, series.dataoffset + count * key.nbytes, key.nbytes)
        require(starts.stop <= series.parent.filehandle.size, "its pixels end early")
        return [(key.index + n, partial(stored_samples, key, at)) for n, at in enumerate(starts)]
    return [
        None if page is None else (page.index, partial(stored_samples, page))
        for page in series.pages
    ]
