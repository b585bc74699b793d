"""What microscopes and their programs record in a TIFF: scale, channels, position and units."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import tifffile
from tifffile import RESUNIT

from sparsegui.arrays import Colour
from sparsegui.imaging.channels import Channel, channels_of
from sparsegui.imaging.image import PixelSize, Tags, is_plausible, pixel_size_from
from sparsegui.imaging.lengths import MICRONS, MICRONS_AN_INCH, SECONDS
from sparsegui.imaging.position import Position

RESOLUTION_UNITS = {RESUNIT.INCH: MICRONS_AN_INCH, RESUNIT.CENTIMETER: 1e4}
# What a garbled tag raises. It leaves a fact unknown, but is no reason to refuse the picture.
GARBLED = (ArithmeticError, AttributeError, LookupError, SyntaxError, TypeError, ValueError)
STRAIGHT_LINE = 0  # among ImageJ's calibration functions

Spacing = tuple[float | None, float | None, float | None]  # µm across, down and between planes


class Instrument:
    """Of one file. What describes all its pages is parsed once."""

    def __init__(self, tiff: Any) -> None:
        self._tiff = tiff

    def resolution(self, page: Any) -> PixelSize | None:
        """From the ordinary resolution tag, which microscopes fill with a meaningless number."""
        if self._tiff.is_fei or self._tiff.is_sem or self._sis:
            return None
        unit = RESOLUTION_UNITS.get(page.resolutionunit)
        return _from_resolution(page, unit, unit)

    def described(self, tags: Tags, page: Any, series: int) -> Tags:
        with suppress(*GARBLED):
            if (entries := self._tiff.imagej_metadata).get("cf") == STRAIGHT_LINE:
                line, unit = (float(entries["c1"]), float(entries["c0"])), str(entries["vunit"])
                # It writes signed pixels as they are, but keeps their offset in the line.
                line = (line[0], line[1] + line[0] * 32768) if page.dtype == "i2" else line
                tags = replace(tags, rescale=line, unit=None if unit == "Gray Value" else unit)
        tags = self._timed(tags, series)
        # An editor's calibration goes before the microscope's.
        for spacing in (self._ome, self._imagej, self._lsm, self._stk, self._electron):
            with suppress(*GARBLED):
                across, down, step = spacing(page, series)
                if across:
                    return replace(tags.sized((across, down or across)), plane_step=step)
        return tags

    def placed(self, tags: Tags, series: int, plane: int) -> Tags:
        with suppress(*GARBLED):
            first = _listed(self._ome_pixels[series]["Plane"])[0]
            x, y, z = (
                float(first.get(f"Position{at}", 0)) * MICRONS[first.get(f"Position{at}Unit", "µm")]
                for at in "XYZ"
            )
            if "PositionX" in first:
                return replace(tags, position=Position((x, y, z + plane * (tags.plane_step or 0))))
        return tags

    def channels(self, series: int, count: int) -> tuple[Channel, ...]:
        for described in (self._ome_channels, self._imagej_channels, self._lsm_channels):
            with suppress(*GARBLED):
                names, colours = described(series, count)
                if count in (len(names), len(colours)):
                    return channels_of(count, names, colours)
        return channels_of(count)

    def _timed(self, tags: Tags, series: int) -> Tags:
        with suppress(*GARBLED):
            tags = tags.timed(self._tiff.lsm_metadata["TimeIntervall"])
        with suppress(*GARBLED):
            entries = self._tiff.imagej_metadata
            tags = tags.timed(float(entries["finterval"]) * SECONDS[entries.get("tunit", "s")])
        with suppress(*GARBLED):
            pixels = self._ome_pixels[series]
            unit = SECONDS[pixels.get("TimeIncrementUnit", "s")]
            tags = tags.timed(float(pixels["TimeIncrement"]) * unit)
        return tags

    @cached_property
    def _ome_pixels(self) -> list[Any]:
        """A series each."""
        with suppress(*GARBLED):
            images = _listed(tifffile.xml2dict(self._tiff.ome_metadata)["OME"]["Image"])
            own = [each["Pixels"] for each in images if self._is_here(each["Pixels"])]
            return own if len(own) == len(self._tiff.series) else [at["Pixels"] for at in images]
        return []

    def _is_here(self, pixels: Any) -> bool:
        """Each file of a set describes them all."""
        places = [each.get("UUID") for each in _listed(pixels.get("TiffData") or {})]
        return any(not at or at.get("FileName") == self._tiff.filename for at in places)

    @cached_property
    def _sis(self) -> Any:
        """Olympus may put a picture for ordinary viewers before the page with the data."""
        pages, first = self._tiff.pages, self._tiff.pages.first
        second = pages.get(1) if len(pages) == 2 else first
        alike = [first, second] if second.shape[:2] == first.shape[:2] else [first]
        return next(filter(None, (page.tags.valueof("OlympusSIS") for page in alike)), {})

    def _ome(self, _: Any, series: int) -> Spacing:
        pixels = self._ome_pixels[series]
        across, down, step = (
            _length(pixels.get(f"PhysicalSize{axis}"), pixels.get(f"PhysicalSize{axis}Unit", "µm"))
            for axis in "XYZ"
        )
        return across, down, step

    def _imagej(self, page: Any, _: int) -> Spacing:
        entries = self._tiff.imagej_metadata
        units = [entries.get(key, entries["unit"]) for key in ("unit", "yunit", "zunit")]
        across, down = _from_resolution(page, *map(MICRONS.get, units[:2])) or (None, None)
        step = entries.get("spacing", 1 if entries.get("slices", 1) > 1 else None)
        return across, down, _length(step and abs(step), units[2])

    def _lsm(self, *_: Any) -> Spacing:
        across, down, step = (
            _length(self._tiff.lsm_metadata[f"VoxelSize{at}"], "m") for at in "XYZ"
        )
        return across, down, step

    def _stk(self, *_: Any) -> Spacing:
        entries = self._tiff.stk_metadata
        unit = entries["CalibrationUnits"] if entries["SpatialCalibration"] else ""
        across, down = (_length(entries[f"{axis}Calibration"], unit) for axis in "XY")
        return across, down, _length(abs(float(entries["ZDistance"][0])), unit)

    def _electron(self, page: Any, _: int) -> Spacing:
        across, down = (_length(self._sis.get(f"pixelsize{axis}"), "m") for axis in "xy")
        if not across or across >= MICRONS["m"]:  # an uncalibrated image says one metre
            across, down = _fei(page) or _zeiss(page) or (None, None)
        return across, down, None

    def _ome_channels(self, series: int, _: int) -> tuple[list[str], list[Colour | None]]:
        channels = _listed(self._ome_pixels[series]["Channel"])
        return [each.get("Name") for each in channels], [
            _colour((each["Color"] % 2**32).to_bytes(4)) if "Color" in each else None
            for each in channels
        ]

    def _imagej_channels(self, _: int, count: int) -> tuple[list[str], list[Colour | None]]:
        entries = self._tiff.imagej_metadata
        labels = _listed(entries.get("Labels", []))
        # They name planes, and so name channels only if they repeat.
        names = labels[:count] if count > 1 and len(set(labels)) <= count else []
        return names, [_colour(table[:, -1]) for table in _listed(entries.get("LUTs", []))]

    def _lsm_channels(self, *_: int) -> tuple[list[str], list[Colour | None]]:
        entries = self._tiff.lsm_metadata["ChannelColors"]
        return entries["ColorNames"], [*map(_colour, entries["Colors"])]


def _colour(values: Any) -> Colour | None:
    """A palette that ends in black, as an inverted one does, is no colour."""
    red, green, blue = map(int, values[:3])
    return (red, green, blue) if red or green or blue else None


def _listed(entries: Any) -> list[Any]:
    return entries if isinstance(entries, list) else [entries]


def field_height(page: Any) -> int | None:
    with suppress(*GARBLED):
        image = _fei_entries(page)["Image"]
        height = image["ResolutionY"]
        unedited = image["ResolutionX"] == page.imagewidth and type(height) is int
        return height if unedited and 0 < height <= page.imagelength else None
    return None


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


def _from_resolution(page: Any, across: float | None, down: float | None) -> PixelSize | None:
    if not (across and down and "XResolution" in page.tags):
        return None
    dots = page.resolution
    return pixel_size_from(dots[0] / across, dots[1] / down, 1)


def _length(value: Any, unit: str) -> float | None:
    microns = value * MICRONS[unit] if unit in MICRONS and type(value) in (int, float) else 0
    return microns if is_plausible(microns) else None
