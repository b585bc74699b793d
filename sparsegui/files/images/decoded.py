"""From what a decoder returns to an `Image`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from sparsegui.arrays import Array, full_scale, is_grey
from sparsegui.imaging.image import Image, Tags

PageOffsets = Mapping[int, int]
"""The pages that make one frame, counted from 0, and where each starts in the file."""


@dataclass(frozen=True)
class Decoded:
    """`samples` are grey or RGB, perhaps followed by alpha, in the order they were stored."""

    samples: Array
    tags: Tags
    orientation: int = 1

    def image(self) -> Image:
        samples, tags = np.atleast_3d(upright(self.samples, self.orientation)), self.tags
        if tags.pixel_size and swaps_axes(self.orientation):
            tags = replace(tags, pixel_size=tags.pixel_size[::-1])
        alpha = None
        if samples.shape[2] in (2, 4):
            if (samples[..., -1] < full_scale(samples.dtype)).any():
                alpha = np.ascontiguousarray(samples[..., -1])
            samples = samples[..., :-1]
        pixels = samples[..., 0] if is_grey(samples) else samples
        return Image(np.require(pixels, pixels.dtype.newbyteorder("="), ["C", "W"]), alpha, tags)


def upright(samples: Array, orientation: int) -> Array:
    """Undo an EXIF or TIFF orientation."""
    if swaps_axes(orientation):
        samples = samples.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        samples = samples[:, ::-1]
    return samples[::-1] if orientation in (3, 4, 7, 8) else samples


def swaps_axes(orientation: int) -> bool:
    return orientation in (5, 6, 7, 8)
