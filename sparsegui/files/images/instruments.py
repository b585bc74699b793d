"""The pixel size in a TIFF, as FEI, Zeiss, Olympus SIS, OME and ImageJ record it."""

import math
from typing import Any

import tifffile
from tifffile import RESUNIT

from sparsegui.files.images.model import MICRONS_AN_INCH, pixel_size_from

Size = tuple[float, float]

METRE = 1e6  # µm
MICRONS = {
    **dict.fromkeys(["um", "µm", "μm", "\\u00B5m", "micron", "microns"], 1.0),
    **dict.fromkeys(["Å", "\\u00C5"], 1e-4),
    "pm": 1e-6,
    "nm": 1e-3,
    "mm": 1e3,
    "cm": 1e4,
    "m": METRE,
}
RESOLUTION_UNITS = {RESUNIT.INCH: MICRONS_AN_INCH, RESUNIT.CENTIMETER: 1e4}


def instrument_size(tiff: Any) -> Size | None:
    """In µm across and down. An editor's calibration goes before the microscope's."""
    for reader in (_ome, _imagej, _fei, _zeiss, _sis):
        if size := reader(tiff):
            return size
    return None


def resolution_size(tiff: Any) -> Size | None:
    """From the ordinary resolution tag, which microscopes fill with a meaningless number."""
    if tiff.is_fei or tiff.is_sem or tiff.is_sis:
        return None
    return _from_resolution(tiff, RESOLUTION_UNITS.get(tiff.pages.first.resolutionunit))


def field_height(tiff: Any) -> int | None:
    image, page = (tiff.fei_metadata or {}).get("Image", {}), tiff.pages.first
    height = image.get("ResolutionY")
    unedited = image.get("ResolutionX") == page.imagewidth and isinstance(height, int)
    return height if unedited and 0 < height <= page.imagelength else None


def _ome(tiff: Any) -> Size | None:
    if not tiff.is_ome:
        return None
    image = tifffile.xml2dict(tiff.ome_metadata)["OME"]["Image"]
    pixels = (image[0] if isinstance(image, list) else image)["Pixels"]
    across, unit = pixels.get("PhysicalSizeX"), pixels.get("PhysicalSizeXUnit", "µm")
    return _size(across, pixels.get("PhysicalSizeY", across), MICRONS.get(unit))


def _imagej(tiff: Any) -> Size | None:
    return _from_resolution(tiff, MICRONS.get((tiff.imagej_metadata or {}).get("unit", "")))


def _fei(tiff: Any) -> Size | None:
    scan = (tiff.fei_metadata or {}).get("Scan", {})
    return _size(scan.get("PixelWidth"), scan.get("PixelHeight"), METRE)


def _zeiss(tiff: Any) -> Size | None:
    """Not from "Pixel Size", which is that of a picture 1,024 wide, whatever was stored."""
    entries = tiff.sem_metadata or {}
    for key, pixels in (("ap_image_pixel_size", 1), ("ap_width", tiff.pages.first.imagewidth)):
        match entries.get(key):
            case (_, length, unit) if unit in MICRONS:
                return _size(length, length, MICRONS[unit] / pixels)
    return None


def _sis(tiff: Any) -> Size | None:
    entries = tiff.sis_metadata or {}
    size = _size(entries.get("pixelsizex"), entries.get("pixelsizey"), METRE)
    return size if size and size[0] < METRE else None  # an uncalibrated image says one metre


def _from_resolution(tiff: Any, unit: float | None) -> Size | None:
    if not unit or "XResolution" not in tiff.pages.first.tags:
        return None
    across, down = tiff.pages.first.resolution
    return pixel_size_from(across, down, unit)


def _size(across: Any, down: Any, unit: float | None) -> Size | None:
    if unit and all(
        isinstance(each, int | float) and 0 < each < math.inf for each in (across, down)
    ):
        return across * unit, down * unit
    return None
