"""Georeferencing, and what GDAL records of a TIFF's bands."""

import math
import zlib
from contextlib import suppress
from dataclasses import replace
from typing import Any, BinaryIO
from xml.etree import ElementTree

import numpy as np
import tifffile

from sparsegui.files.images.instruments import GARBLED
from sparsegui.imaging.channels import BLUE, GREEN, RED, UNSEEN, Channel, Scale, channels_of
from sparsegui.imaging.image import Tags
from sparsegui.imaging.position import Georeference

SCALE, TIE_POINTS, TRANSFORMATION, METADATA, NO_DATA = 33550, 33922, 34264, 42112, 42113
KEYS, NUMBERS = 34735, 34736
SYSTEM_TYPES = {KEYS: "H", NUMBERS: "d", 34737: "s"}
MODEL_KEY, RASTER_KEY, LENGTH_KEY, PROJECTION_KEY = 1024, 1025, 3076, 3072
GEOGRAPHIC_KEY, VERTICAL_KEY, OWN_SYSTEM = 2048, 4096, 32767
PROJECTED, AREA, POINT, METRE = 1, 1, 2, 9001
WEB_MERCATOR = 3857  # its metres are true only at the equator
MAP_MICRONS = {METRE: 1e6, 9002: 304_800, 9003: 1.2e9 / 3937}
PRIMARIES = {"Red": RED, "Green": GREEN, "Blue": BLUE}


def described(tags: Tags, page: Any) -> Tags:
    with suppress(*GARBLED):
        tags = _located(tags, page)
    with suppress(*GARBLED):
        tags = replace(tags, no_data=float(page.tags[NO_DATA].value.replace(",", ".")))
    if len(scales := set(_scales(page, page.samplesperpixel))) == 1 and scales != {Scale()}:
        (scale,) = scales
        tags = replace(tags, unit=scale.unit or tags.unit, rescale=(scale.slope, scale.intercept))
    return tags


def outline(stream: BinaryIO) -> tuple[tuple[int, int], int, Georeference | None]:
    """The first page's shape, its number of bands, and where it lies."""
    with tifffile.TiffFile(stream, _multifile=False) as tiff:
        page = tiff.pages.first
        alphas = sum(kind != tifffile.EXTRASAMPLE.UNSPECIFIED for kind in page.extrasamples)
        where = described(Tags(), page).georeference
        return (page.imagelength, page.imagewidth), page.samplesperpixel - alphas, where


def system_name(where: Georeference) -> str:
    """A name for a coordinate system, the same whatever files call it. Empty if none is stated."""
    system, stated = dict(where.system), {}
    numbers = np.ravel(system.get(NUMBERS, ())).tolist()
    for key, place, count, value in np.reshape(system.get(KEYS, ()), (-1, 4))[1:].tolist():
        if place in (0, NUMBERS) and GEOGRAPHIC_KEY <= key < VERTICAL_KEY:
            stated[key] = [f"{at:.9g}" for at in numbers[value:][:count]] if place else value
    projected = any(key >= PROJECTION_KEY for key in stated)
    code = stated.get(PROJECTION_KEY if projected else GEOGRAPHIC_KEY, OWN_SYSTEM)
    if code != OWN_SYSTEM:
        return f"EPSG:{code}"
    checksum = zlib.crc32(repr(sorted(stated.items())).encode())
    return f"custom system {checksum:08x}" if stated else ""


def bands_of(page: Any, count: int, coloured: bool) -> tuple[Channel, ...]:
    """A page's bands as channels.

    If they are `coloured`, the first three are a picture, and the rest no part of it.
    """
    items, scales = _items(page), _scales(page, count)
    colours = [PRIMARIES.get(items.get(("colorinterp", at), "")) for at in range(count)]
    for number in range(count):
        with suppress(*GARBLED):
            red, green, blue = bytes.fromhex(items["display_colour", number])
            colours[number] = red, green, blue
    if coloured and count > 3 and not any(colours):
        colours = [RED, GREEN, BLUE, *[UNSEEN] * (count - 3)]
    bands = channels_of(count, [items.get(("description", at)) for at in range(count)], colours)
    if len(set(_scales(page, page.samplesperpixel))) == 1:
        return bands
    return tuple(replace(band, scale=scale) for band, scale in zip(bands, scales, strict=True))


def _scales(page: Any, count: int) -> list[Scale]:
    items, scales = _items(page), [Scale()] * count
    for at in range(count if items else 0):
        with suppress(*GARBLED):
            line = float(items.get(("scale", at), 1)), float(items.get(("offset", at), 0))
            if line[0] and math.isfinite(sum(line)):
                scales[at] = Scale(*line, items.get(("unittype", at)))
    return scales


def tags_for(tags: Tags, count: int) -> list[tuple[int, str, int, Any, bool]]:
    """The GeoTIFF tags of a page of `count` bands, as tifffile's `extratags`."""
    values: dict[int, Any] = {}
    if where := tags.georeference:
        values |= dict(where.system)
        a, b, x, d, e, y = where.transform or [0] * 6
        if where.points:
            values[TIE_POINTS] = np.ravel(where.points).tolist()
        elif b == d == 0 and e < 0:
            values |= {SCALE: [a, -e, 0], TIE_POINTS: [0, 0, 0, x, y, 0]}
        else:
            values[TRANSFORMATION] = [a, b, 0, x, d, e, 0, y, 0, 0, 0, 0, 0, 0, 0, 1]
    if tags.no_data is not None:
        values[NO_DATA] = f"{tags.no_data:.17g}"
    if len(root := _metadata(tags, count)):
        values[METADATA] = ElementTree.tostring(root, "unicode")
    return [
        (code, "s", 0, each.encode(), True)
        if isinstance(each, str)
        else (code, SYSTEM_TYPES.get(code, "d"), np.size(each), each, True)
        for code, each in values.items()
    ]


def _metadata(tags: Tags, count: int) -> ElementTree.Element:
    root, words = ElementTree.Element("GDALMetadata"), {at: word for word, at in PRIMARIES.items()}
    pairs = zip(tags.channels, channels_of(count), strict=False)
    recoloured = any(band.colour != usual.colour for band, usual in pairs)
    for number, usual in enumerate(channels_of(count)):
        band = tags.channels[number] if tags.channels else usual
        own_colour, scale = band.colour != usual.colour, tags.scale_of(number)
        line = scale.slope, scale.intercept
        slope, intercept = map(str, line) if line != (1, 0) else ("", "")
        roles = {"description": band.name, "unittype": scale.unit, "scale": slope}
        roles |= {"offset": intercept, "colorinterp": words.get(band.colour) if recoloured else ""}
        roles["display_colour"] = bytes(band.colour).hex() if own_colour else ""
        for role, text in roles.items():
            if text:
                known = {} if role == "display_colour" else {"role": role}
                about = {"name": role.upper(), "sample": str(number), **known}
                ElementTree.SubElement(root, "Item", about).text = text
    return root


def _items(page: Any) -> dict[tuple[str, int], str]:
    with suppress(*GARBLED):
        return {
            (item.get("name", "").lower(), int(item.attrib["sample"])): item.text
            for item in ElementTree.fromstring(page.tags[METADATA].value)
            if item.text and "sample" in item.attrib
        }
    return {}


def _located(tags: Tags, page: Any) -> Tags:
    scale, ties, matrix = (page.tags.valueof(at) for at in (SCALE, TIE_POINTS, TRANSFORMATION))
    points = np.reshape(() if ties is None else ties, (-1, 6))
    if matrix is not None:
        where = Georeference(tuple(np.reshape(matrix, (4, 4))[:2, [0, 1, 3]].ravel().tolist()))
    elif scale is not None:
        column, row, _, x, y, _ = points[0].tolist() if len(points) else [0] * 6
        across, down = scale[:2]
        where = Georeference((across, 0, x - column * across, 0, -down, y + row * down))
    elif len(points):
        where = Georeference(points=tuple(map(tuple, points.tolist())))
    else:
        return tags
    system = {code: page.tags[code].value for code in SYSTEM_TYPES if code in page.tags}
    keys = np.reshape(system.get(KEYS, ()), (-1, 4))
    plain = {key: value for key, place, _, value in keys[1:].tolist() if not place}
    if plain.get(RASTER_KEY) == POINT:  # its numbers are of pixels' centres
        where = where.resampled(np.array([[1, 0, -0.5], [0, 1, -0.5], [0, 0, 1]]))
        keys[keys[:, 0] == RASTER_KEY, 3] = AREA
        system[KEYS] = tuple(keys.ravel().tolist())
    tags = replace(tags, georeference=replace(where, system=tuple(system.items())))
    flat = plain.get(MODEL_KEY) == PROJECTED and plain.get(PROJECTION_KEY) != WEB_MERCATOR
    if flat and where.transform and (unit := MAP_MICRONS.get(plain.get(LENGTH_KEY, METRE))):
        a, b, _, d, e, _ = where.transform
        return tags.sized((math.hypot(a, d) * unit, math.hypot(b, e) * unit))
    return tags
