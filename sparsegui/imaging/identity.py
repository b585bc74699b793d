"""Telling which picture something was made for."""

import zlib
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sparsegui.imaging.image import Image

FrameKey = tuple[Path, int]  # an image file, and the page in it


@dataclass(frozen=True)
class PictureId:
    """A page of the file with this `sha256`, and a checksum of its `pixels`, if that is known.

    Either is enough: a tag changes only the file, and another decoder only the pixels.
    """

    sha256: str = ""
    page: int = 0
    pixels: str = ""
    name: str = field(default="", compare=False)

    def matches(self, other: "PictureId") -> bool:
        same_file = (self.sha256, self.page) == (other.sha256, other.page)
        return same_file or self.pixels == other.pixels != ""


def pixel_checksum(image: Image) -> str:
    checksum = 0
    for part in (image.pixels, image.alpha, image.bands):
        if part is not None:
            checksum = zlib.crc32(np.ascontiguousarray(part).data, checksum)
    return f"{image.pixels.dtype} {image.pixels.shape} {checksum:08x}"
