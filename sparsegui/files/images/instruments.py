"""The pixel size in a TIFF, as FEI, Zeiss, Olympus SIS, OME and ImageJ record it."""

import math
from typing import Any

import tifffile
from tifffile import RESUNIT

from sparsegui.files.images.model import MICRONS, MICRONS_AN_INCH, PixelSize, pixel_size_from

RESOLUTION_UNITS = {RESUNIT.INCH: MICRONS_AN_INCH, RESUNIT.CENTIMETER: 1e4}


def instrument_size(tiff: Any, page: Any) -> PixelSize | None:
    """An editor's calibration goes before the microscope's."""
    return _ome(tiff, page) or _imagej(tiff, page) or _fei(page) or _zeiss(page) or _sis(tiff)


def resolution_size(tiff: Any, page: Any) -> PixelSize | None:
    """From the ordinary resolution tag, which microscopes fill with a meaningless number."""
    if tiff.is_fei or tiff.is_sem or tiff.is_sis:
        return None
    unit = RESOLUTION_UNITS.get(page.resolutionunit)
    return _from_resolution(page, unit, unit)


def field_height(page: Any) -> int | None:
    image = _fei_entries(page).get("Image", {})
    height = image.get("ResolutionY")
    unedited = image.get("ResolutionX") == page.imagewidth and isinstance(height, int)
    return height if unedited and 0 < height <= page.imagelength else None


def _ome(tiff: Any, page: Any) -> PixelSize | None:
    images = tifffile.xml2dict(tiff.ome_metadata)["OME"].get("Image", []) if tiff.is_ome else []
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


def _fei(page: Any) -> PixelSize | None:
    scan = _fei_entries(page).get("Scan", {})
    across, down = (_length(scan.get(key), "m") for key in ("PixelWidth", "PixelHeight"))
    return (across, down or across) if across else None


def _fei_entries(page: Any) -> Any:
    return page.tags.valueof("FEI_SFEG", {}) | page.tags.valueof("FEI_HELIOS", {})


def _zeiss(page: Any) -> PixelSize | None:
    """Not from "Pixel Size", which is that of a picture 1,024 wide, whatever was stored."""
    entries = page.tags.valueof("CZ_SEM", {})
    for key, pixels in (("ap_image_pixel_size", 1), ("ap_width", page.imagewidth)):
        match entries.get(key):
            case (_, value, unit) if length := _length(value, unit):
                return length / pixels, length / pixels
    return None


def _sis(tiff: Any) -> PixelSize | None:
    entries = tiff.sis_metadata or {}
    across, down = (_length(entries.get(f"pixelsize{axis}"), "m") for axis in "xy")
    # An uncalibrated image says one metre.
    return (across, down or across) if across and across < MICRONS["m"] else None


def _from_resolution(page: Any, across: float | None, down: float | None) -> PixelSize | None:
    dots = page.resolution
    size = pixel_size_from(dots[0], dots[1], 1) if "XResolution" in page.tags else None
    return (size[0] * across, size[1] * down) if size and across and down else None


def _length(value: Any, unit: str) -> float | None:
    known = unit in MICRONS and isinstance(value, int | float) and 0 < value < math.inf
    return value * MICRONS[unit] if known else None
