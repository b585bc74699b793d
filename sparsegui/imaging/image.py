"""An image as it comes from a file."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sparsegui.arrays import Array
from sparsegui.errors import InputError

PixelSize = tuple[float, float]  # µm across and down

UNLABELLED = 255  # in an array of class numbers
MOST_LABELS = 24  # as many as there are class colours
MAX_PIXELS = 500_000_000
MICRONS_AN_INCH = 25_400
MICRONS = {
    **dict.fromkeys(["um", "µm", "μm", "\\u00B5m", "micron", "microns", "micrometer"], 1.0),
    **dict.fromkeys(["Å", "\\u00C5"], 1e-4),
    "pm": 1e-6,
    "nm": 1e-3,
    "mm": 1e3,
    "cm": 1e4,
    "m": 1e6,
}
# What cameras and editors write when they know no scale.
PRINT_RESOLUTIONS = (1, 72, 96, 100, 144, 150, 180, 240, 300, 350)


@dataclass(frozen=True)
class Tags:
    """What carries over from a source to a result."""

    icc_profile: bytes | None = None
    exif: bytes | None = None
    pixel_size: PixelSize | None = None
    calibrated: bool = False  # the size is an instrument's, not a mere resolution
    field_height: int | None = None  # rows above the instrument's data bar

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
        return None if np.isclose(dots, PRINT_RESOLUTIONS, rtol=5e-4).any() else self.pixel_size


@dataclass(frozen=True)
class Image:
    """`pixels` is H×W or H×W×3, upright, at the file's depth. `alpha` is H×W, of the same type.

    A result has the `provenance` that is saved with it.
    """

    pixels: Array
    alpha: Array | None = None
    tags: Tags = field(default_factory=Tags)
    provenance: dict[str, Any] | None = None

    def with_alpha(self) -> Array:
        """The pixels, with alpha as a last channel if there is any."""
        return self.pixels if self.alpha is None else np.dstack([self.pixels, self.alpha])


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"at {width}×{height} pixels it is over the limit of 500 megapixels.")


def pixel_size_from(across: float, down: float, unit: float) -> tuple[float, float] | None:
    """The size in µm of pixels that come so many to a `unit` of µm."""
    size = (unit / float(across), unit / float(down)) if across > 0 and down > 0 else (0, 0)
    return size if all(map(is_plausible, size)) else None


def is_plausible(microns: float) -> bool:
    """As a pixel's size. Beyond these, areas and ratios would overflow."""
    return 1e-12 <= microns <= 1e12
