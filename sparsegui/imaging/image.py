"""An image as it comes from a file."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.channels import Channel, Scale, are_one_light, composite
from sparsegui.imaging.lengths import MICRONS_AN_INCH
from sparsegui.imaging.position import Georeference, Position, Scan
from sparsegui.imaging.radiometry import Radiometry

PixelSize = tuple[float, float]  # µm across and down

UNLABELLED = 255  # in an array of class numbers
MOST_LABELS = 24  # as many as there are class colours
MAX_PIXELS = 500_000_000
MAX_VALUES = 4 * MAX_PIXELS  # in all the channels of a frame
MOST_CHANNELS = 4096
# What cameras and editors write when they know no scale.
PRINT_RESOLUTIONS = (1, 72, 96, 100, 144, 150, 180, 240, 300, 350)


@dataclass(frozen=True)
class Tags:
    """What a file says of its picture, and what carries over from a source to a result."""

    icc_profile: bytes | None = None
    exif: bytes | None = None
    pixel_size: PixelSize | None = None
    calibrated: bool = False  # the size is an instrument's, not a mere resolution
    field_height: int | None = None  # rows above the instrument's data bar
    plane_step: float | None = None  # µm
    time_step: float | None = None  # seconds
    position: Position | None = None
    georeference: Georeference | None = None
    channels: tuple[Channel, ...] = ()  # none for plain grey or RGB
    one_page: bool = False  # the channels were bands of one TIFF page, not a page each
    modality: str | None = None
    scan: Scan | None = None
    unit: str | None = None
    rescale: tuple[float, float] = (1, 0)  # the slope and intercept from a pixel to that unit
    no_data: float | None = None  # the value that marks a missing pixel
    window: tuple[float, float] | None = None  # the values to show as black and white
    gamma: float | None = None  # with `chromaticity`, what stands in for a profile
    chromaticity: tuple[float, ...] = ()  # x and y of white, red, green and blue
    radiometry: Radiometry | None = None  # what a thermal camera's temperatures came from
    from_photo: tuple[float, float, float] | None = None  # scale, x and y, from its photo's pixels

    @property
    def banded(self) -> bool:
        """Whether the channels are other than grey or RGB."""
        return len(self.channels) > 1 and not are_one_light(self.channels)

    @property
    def measured(self) -> bool:
        """Whether it has anything that only a TIFF can hold."""
        return bool(len(self.channels) > 1 or self.georeference or self.rescale != (1, 0))

    @property
    def profile_space(self) -> bytes:
        """b"RGB ", b"GRAY" or b"CMYK", from the profile's header."""
        return (self.icc_profile or b"")[16:20]

    @property
    def physical_size(self) -> tuple[float, float] | None:
        """The pixel size, unless it is only a print resolution."""
        if self.pixel_size is None or self.calibrated:
            return self.pixel_size
        dots = MICRONS_AN_INCH / self.pixel_size[0]
        for_print = any(abs(dots - each) <= 5e-4 * each for each in PRINT_RESOLUTIONS)
        return None if for_print else self.pixel_size

    def timed(self, seconds: float) -> "Tags":
        """With this time between frames, if it is one."""
        return replace(self, time_step=float(seconds)) if 0 < seconds < np.inf else self

    def scale_of(self, channel: int) -> Scale:
        own = self.channels[channel].scale if self.channels else None
        return own or Scale(*self.rescale, self.unit)

    def sized(self, size: PixelSize | None) -> "Tags":
        """With an instrument's pixel size, if it gave one that can be."""
        known = size and all(map(is_plausible, size))
        return replace(self, pixel_size=size, calibrated=True) if known else self

    def geometry(self) -> "Tags":
        """What is true of any map of this picture."""
        size, calibrated = self.pixel_size, self.calibrated
        return Tags(pixel_size=size, calibrated=calibrated, georeference=self.georeference)


@dataclass(frozen=True)
class Image:
    """`pixels` is H×W or H×W×3, upright, at the file's depth. `alpha` is H×W, of the same type.

    Where the channels are not grey or RGB, they are the H×W×C `bands`, and `pixels` shows them in
    their colours. A result has the `provenance` that is saved with it.
    """

    pixels: Array
    alpha: Array | None = None
    tags: Tags = field(default_factory=Tags)
    provenance: dict[str, Any] | None = None
    bands: Array | None = None

    @classmethod
    def of(cls, values: Array, alpha: Array | None, tags: Tags) -> "Image":
        """From H×W×C values, as `tags.channels` names them."""
        if not tags.banded:
            pixels = values[..., 0] if values.shape[2] == 1 else values
            return cls(np.require(pixels, requirements=["C", "W"]), alpha, tags)
        return cls(composite(values, tags.channels), alpha, tags, bands=values)

    @property
    def values(self) -> Array:
        """Every channel: H×W×C."""
        return np.atleast_3d(self.pixels) if self.bands is None else self.bands

    def with_alpha(self) -> Array:
        """The pixels, with alpha as a last channel if there is any."""
        return self.pixels if self.alpha is None else np.dstack([self.pixels, self.alpha])

    def band(self, number: int) -> "Image":
        return Image(self.values[..., number], self.alpha)

    def parts(self) -> list["Image"]:
        """Itself if it is grey or RGB, and else each of its bands."""
        return [self] if self.bands is None else [*map(self.band, range(self.bands.shape[2]))]

    def from_parts(self, parts: Sequence[Array]) -> "Image":
        """With its tags, and new pixels for its `parts`, each `with_alpha`."""
        planes, alpha = [*map(np.atleast_3d, parts)], None
        if self.alpha is not None:
            planes, alpha = [each[..., :-1] for each in planes], planes[0][..., -1].copy()
        return Image.of(np.dstack(planes) if len(planes) > 1 else planes[0], alpha, self.tags)


def check_size(width: int, height: int, channels: int = 1) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"at {width}×{height} pixels it is over the limit of 500 megapixels.")
    if channels > MOST_CHANNELS or width * height * channels > MAX_VALUES:
        raise InputError(
            f"with {channels:,} channels of {width}×{height} pixels it is over the limit of "
            f"{MOST_CHANNELS:,} channels and 2 billion values a frame."
        )


def pixel_size_from(across: float, down: float, unit: float) -> tuple[float, float] | None:
    """The size in µm of pixels that come so many to a `unit` of µm."""
    size = (unit / float(across), unit / float(down)) if across > 0 and down > 0 else (0, 0)
    return size if all(map(is_plausible, size)) else None


def is_plausible(microns: float) -> bool:
    """As a pixel's size. Beyond these, areas and ratios would overflow."""
    return 1e-12 <= microns <= 1e12
