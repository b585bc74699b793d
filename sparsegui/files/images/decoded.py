"""From what a decoder returns to an `Image`."""

from dataclasses import dataclass, replace

import numpy as np

from sparsegui.arrays import Array, full_scale, is_grey
from sparsegui.imaging.image import Image, Tags
from sparsegui.imaging.missing import marked


@dataclass(frozen=True)
class Decoded:
    """`samples` are grey, RGB or the tags' channels, and perhaps alpha, as they were stored.

    A decoder that knows of `missing` pixels which have no mark says so.
    """

    samples: Array
    tags: Tags
    orientation: int = 1
    missing: Array | None = None

    def image(self) -> Image:
        return Image.of(*self.parts())

    def parts(self) -> tuple[Array, Array | None, Tags]:
        """H×W×C values, upright, and alpha unless all is opaque."""
        values, tags = np.atleast_3d(upright(self.samples, self.orientation)), self.tags
        values, alpha = values.astype(values.dtype.newbyteorder("="), copy=False), None
        if tags.pixel_size and swaps_axes(self.orientation):
            tags = replace(tags, pixel_size=tags.pixel_size[::-1])
        opaque = values.dtype.type(full_scale(values.dtype))
        if values.shape[2] > (len(tags.channels) or (1 if values.shape[2] < 3 else 3)):
            if (values[..., -1] < opaque).any():
                alpha = np.array(values[..., -1], order="C")
            values = values[..., :-1]
        missing = None if self.missing is None else upright(self.missing, self.orientation)
        if missing is None and tags.no_data is not None:
            missing = marked(values, tags.no_data)
        if missing is not None and missing.any():
            alpha = np.where(missing, values.dtype.type(0), opaque if alpha is None else alpha)
        return values[..., :1] if not tags.channels and is_grey(values) else values, alpha, tags


def upright(samples: Array, orientation: int) -> Array:
    """Undo an EXIF or TIFF orientation."""
    if swaps_axes(orientation):
        samples = samples.swapaxes(0, 1)
    across, down = flips(orientation)
    return samples[:: -1 if down else 1, :: -1 if across else 1]


def flips(orientation: int) -> tuple[bool, bool]:
    """Across and down, once any axes have been swapped."""
    return orientation in (2, 3, 6, 7), orientation in (3, 4, 7, 8)


def swaps_axes(orientation: int) -> bool:
    return orientation in (5, 6, 7, 8)
