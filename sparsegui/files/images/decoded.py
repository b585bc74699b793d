"""From what a decoder returns to an `Image`."""

from dataclasses import dataclass, replace

import numpy as np

from sparsegui.arrays import Array, full_scale, is_grey
from sparsegui.files.images.exif import swaps_axes, upright
from sparsegui.files.images.model import Image, Tags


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
