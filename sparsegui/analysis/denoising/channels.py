"""An image as planes whose noise is independent and whose size is known, and back."""

from dataclasses import dataclass

import numpy as np

from sparsegui.arrays import Array, Box, full_scale, is_grey
from sparsegui.errors import InputError
from sparsegui.imaging.filters import fill_holes
from sparsegui.imaging.levels import Range, ends_of
from sparsegui.imaging.pixels import split_opacity
from sparsegui.parallel import chunks

SMALLEST_SIDE = 8
STRIP_ROWS = 128
# Brightness and two colour differences. Orthonormal, so white noise keeps its level.
OPPONENT = np.array([[1, 1, 1], [1, 0, -1], [1, -2, 1]]) / np.sqrt([[3], [2], [6]])


@dataclass(frozen=True)
class Channels:
    """`planes` is 1×H×W or 3×H×W in grey levels, brightness first. `hidden` ones are filled in."""

    source: Array
    planes: Array
    levels: Range
    hidden: Array | None

    @classmethod
    def of(cls, image: Array, name: str) -> "Channels":
        pixels, opacity = split_opacity(image, name)
        if min(image.shape[:2]) < SMALLEST_SIDE:
            raise InputError(f"{name}: an image must be at least {SMALLEST_SIDE} pixels each way.")
        levels = ends_of(pixels, opacity)
        if opacity is not None:
            pixels = fill_holes(pixels, opacity > 0)
        pixels = pixels[..., :1] if is_grey(pixels) else pixels
        planes = np.empty((pixels.shape[2], *pixels.shape[:2]), np.float32)
        for rows in chunks(len(pixels), STRIP_ROWS):
            values = levels.to_levels(pixels[rows].astype(float))
            planes[:, rows] = np.einsum("pc,yxc->pyx", _mixing(len(planes)), values)
        return cls(image, planes, levels, None if opacity is None else opacity == 0)

    @property
    def unit(self) -> float:
        """One grey level in the image's own units."""
        return self.levels.unit

    def cropped(self, region: Box) -> "Channels":
        left, top, width, height = region
        window = np.s_[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)]
        if min(self.source[window].shape[:2]) < SMALLEST_SIDE:
            raise InputError(f"The region must cover at least {SMALLEST_SIDE} pixels each way.")
        planes = np.ascontiguousarray(self.planes[:, *window])
        hidden = None if self.hidden is None else self.hidden[window]
        return Channels(self.source[window], planes, self.levels, hidden)

    def clipped(self) -> Array:
        """The pixels that are hidden, or at the image's darkest or brightest value."""
        values = np.atleast_3d(self.source)[..., : len(self.planes)]
        found = np.zeros(values.shape[:2], bool) if self.hidden is None else self.hidden.copy()
        for limit in (np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)):
            for channel in range(values.shape[2]):
                found |= values[..., channel] == limit
        return found

    def to_image(self, planes: Array) -> Array:
        """In the source's type and layout, with its alpha and hidden pixels unchanged."""
        image = self.source.astype(self.source.dtype.newbyteorder("="))
        colours = np.atleast_3d(image)[..., : 3 if np.atleast_3d(image).shape[2] > 2 else 1]
        for rows in chunks(len(image), STRIP_ROWS):
            values = np.einsum("pc,pyx->yxc", _mixing(len(planes)), planes[:, rows])
            values = values * self.unit + self.levels.low
            if image.dtype.kind != "f":
                values = np.rint(values).clip(np.iinfo(image.dtype).min, full_scale(image.dtype))
            shown = True if self.hidden is None else ~self.hidden[rows, :, None]
            np.copyto(colours[rows], values, "unsafe", shown)
        return image


def _mixing(planes: int) -> Array:
    return OPPONENT if planes == 3 else np.ones((1, 1))
