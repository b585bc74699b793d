"""An image as planes of brightness and colour, a window at a time, and back."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from sparsegui.analysis.denoising.bands import PLANES
from sparsegui.arrays import Array, Window, full_scale, is_grey
from sparsegui.errors import InputError
from sparsegui.imaging.filters import fill_holes
from sparsegui.imaging.levels import OPPONENT, Range, ends_of
from sparsegui.imaging.pixels import split_opacity

SMALLEST_SIDE = 8
DARK = 32  # steps: below this, plain rounding could move a flat area's mean by over 1.5%
BAYER = (np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]) - 7.5) / 16


@dataclass(frozen=True)
class Channels:
    """`pixels` is H×W×1 or H×W×3, in the source's units, with the `hidden` ones filled in.

    `stripes` are what each row and each column has too much of.
    """

    source: Array
    pixels: Array
    levels: Range
    hidden: Array | None
    stripes: tuple[Array, Array] | None = None

    @classmethod
    def of(cls, image: Array, name: str) -> "Channels":
        pixels, opacity = split_opacity(image, name)
        if min(image.shape[:2]) < SMALLEST_SIDE:
            raise InputError(f"{name}: an image must be at least {SMALLEST_SIDE} pixels each way.")
        levels = ends_of(pixels, opacity)
        if opacity is not None:
            pixels = fill_holes(pixels, opacity > 0)
        pixels = pixels[..., :1] if is_grey(pixels) else pixels
        return cls(image, pixels, levels, None if opacity is None else opacity == 0)

    @property
    def colours(self) -> int:
        return int(self.pixels.shape[2])

    @cached_property
    def varied(self) -> Array:
        """Which colours are not flat, as an unused one is."""
        planes = np.moveaxis(self.pixels, 2, 0)
        return np.array([bool(np.ptp(at[::16, ::16]) or np.ptp(at)) for at in planes])

    def grey_levels(self, window: Window) -> Array:
        """Each colour from 0 to 255."""
        values = self.pixels[window]
        values = values.astype(np.result_type(values, np.float32), copy=False)
        levels = self.levels.to_levels(values).astype(np.float32, copy=False)
        if self.stripes:
            levels -= self.stripes[0][window[0], None] + self.stripes[1][window[1]]
        return levels

    def planes(self, window: Window) -> Array:
        """H×W×3. A grey picture has no colour differences."""
        levels = self.grey_levels(window)
        if self.colours == PLANES:
            return cv2.transform(levels, OPPONENT)
        return np.pad(levels, [(0, 0), (0, 0), (0, PLANES - 1)])

    def known(self, window: Window) -> Array:
        return (
            np.ones(self.pixels[window].shape[:2], bool)
            if self.hidden is None
            else ~self.hidden[window]
        )

    def to_image(self, window: Window, planes: Array) -> Array:
        """In the source's type and layout, with its alpha and hidden pixels unchanged."""
        image = self.source[window].astype(self.source.dtype.newbyteorder("="))
        colours = np.atleast_3d(image)[..., : 3 if np.atleast_3d(image).shape[2] > 2 else 1]
        values = planes[..., :1] if self.colours == 1 else cv2.transform(planes, 3 * OPPONENT.T)
        values = values.astype(np.result_type(image, np.float32), copy=False)
        values = values * self.levels.unit + self.levels.low
        if image.dtype.kind != "f":
            values = _rounded(values, window, image.dtype.itemsize > 1)
            values = values.clip(np.iinfo(image.dtype).min, full_scale(image.dtype))
        changing = (
            self.varied if self.hidden is None else self.varied & ~self.hidden[window][..., None]
        )
        np.copyto(colours, values, "unsafe", True if changing.all() else changing)
        return image


def _rounded(values: Array, window: Window, deep: bool) -> Array:
    """Noise let an area's mean lie between two steps. Where a step matters, a dither still does."""
    rows, columns = (
        np.arange(at.start, at.start + side) % 4
        for at, side in zip(window, values.shape, strict=False)
    )
    dither = BAYER.astype(np.float32)[rows].take(columns, axis=1)[..., None]
    return np.rint(values + dither * (deep or values < DARK))
