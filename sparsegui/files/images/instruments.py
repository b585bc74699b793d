"""The pixel size in a TIFF, as FEI, Zeiss, Olympus SIS, OME and ImageJ record it."""

from contextlib import suppress
from functools import lru_cache
from typing import Any

import tifffile
from tifffile import RESUNIT

from sparsegui.imaging.image import (
    MICRONS,
    MICRONS_AN_INCH,
    PixelSize,
    is_plausible,
    pixel_size_from,
)

RESOLUTION_UNITS = {RESUNIT.INCH: MICRONS_AN_INCH, RESUNIT.CENTIMETER: 1e4}
# What a garbled tag raises. It leaves the scale unknown, but is no reason to refuse the picture.
GARBLED = (ArithmeticError, AttributeError, LookupError, SyntaxError, TypeError, ValueError)


_parsed = lru_cache(1)(tifffile.xml2dict)  # every page of a file asks, and it describes them all


def instrument_size(tiff: Any, page: Any) -> PixelSize | None:
    """An editor's calibration goes before the microscope's."""
    for read in (_ome, _imagej, _fei, _zeiss, _sis):
        with suppress(*GARBLED):
            if size := read(tiff, page):
                return size
    return None


def resolution_size(tiff: Any, page: Any) -> PixelSize | None:
    """From the ordinary resolution tag, which microscopes fill with a meaningless number."""
    if tiff.is_fei or tiff.is_sem or tiff.is_sis:
        return None
    unit = RESOLUTION_UNITS.get(page.resolutionunit)
    return _from_resolution(page, unit, unit)


def field_height(page: Any) -> int | None:
    with suppress(*GARBLED):
        image = _fei_entries(page)["Image"]
        height = image["ResolutionY"]
        unedited = image["ResolutionX"] == page.imagewidth and type(height) is int
        return height if unedited and 0 < height <= page.imagelength else None
    return None


def _ome(tiff: Any, page: Any) -> PixelSize | None:
    images = _parsed(tiff.ome_metadata)["OME"].get("Image", []) if tiff.is_ome else []
    images = images if isinstance(images, list) else [images]
    if len(images) > 1:
        images = [
            image
            for image, series in zip(images, tiff.series, strict=False)
            if any(each and each.offset == page.offset for each in series.pages)
        ]
    pixels = images[0]["Pixels"] if images else {}
    across, down = (
        _length(pixels.get(f"PhysicalSize{axis}"), pixels.get(f"PhysicalSize{axis}Unit", "µm"))
        for axis in "XY"
    )
    return (across, down or across) if across else None


def _imagej(tiff: Any, page: Any) -> PixelSize | None:
    entries = tiff.imagej_metadata or {}
    units = entries.get("unit", ""), entries.get("yunit", entries.get("unit", ""))
    return _from_resolution(page, *map(MICRONS.get, units))


def _fei(tiff: Any, page: Any) -> PixelSize | None:
    scan = _fei_entries(page).get("Scan", {})
    across, down = (_length(scan.get(key), "m") for key in ("PixelWidth", "PixelHeight"))
    return (across, down or across) if across else None


def _fei_entries(page: Any) -> Any:
    return page.tags.valueof("FEI_SFEG", {}) | page.tags.valueof("FEI_HELIOS", {})


def _zeiss(tiff: Any, page: Any) -> PixelSize | None:
    """Not from "Pixel Size", which is that of a picture 1,024 wide, whatever was stored."""
    entries = page.tags.valueof("CZ_SEM", {})
    for key, pixels in (("ap_image_pixel_size", 1), ("ap_width", page.imagewidth)):
        match entries.get(key):
            case (_, value, unit) if length := _length(value, unit):
                return length / pixels, length / pixels
    return None


def _sis(tiff: Any, page: Any) -> PixelSize | None:
    entries = tiff.sis_metadata or {}
    across, down = (_length(entries.get(f"pixelsize{axis}"), "m") for axis in "xy")
    # An uncalibrated image says one metre.
    return (across, down or across) if across and across < MICRONS["m"] else None


def _from_resolution(page: Any, across: float | None, down: float | None) -> PixelSize | None:
    if not (across and down and "XResolution" in page.tags):
        return None
    dots = page.resolution
    return pixel_size_from(dots[0] / across, dots[1] / down, 1)


def _length(value: Any, unit: str) -> float | None:
    microns = value * MICRONS[unit] if unit in MICRONS and type(value) in (int, float) else 0
    return microns if is_plausible(microns) else None
