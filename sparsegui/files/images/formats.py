"""The table of image formats. A format's own code is imported when a file of it is first met."""

from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Any

from sparsegui.files.access import check_suffix
from sparsegui.lazy import deferred


@dataclass(frozen=True)
class Holds:
    """What a file that we write in a format can hold."""

    bits: int | None  # None: any type of pixel
    smallest_pixel: float  # µm: finer sizes overflow the format's resolution field
    alpha: bool = False
    profile_and_exif: bool = False
    longest_record: float = 0
    longest_side: int = 2**31 - 1
    colour: bool = True


@dataclass(frozen=True)
class ImageFormat:
    """`signature` matches the start of its files. Without `holds`, it is only read.

    Its `module` has `read(stream, pages)`; if `paged`, `frames(stream)`; and if it is written,
    `write(stream, image, title)` and `record(stream)`, the text that has an export's provenance.
    """

    title: str
    suffixes: tuple[str, ...]
    signature: bytes
    module: str
    holds: Holds | None = None
    paged: bool = False

    def call(self, function: str, *arguments: Any) -> Any:
        return deferred(f"sparsegui.files.images.{self.module}:{function}")(*arguments)


_TIFF = Holds(None, 2.4e-6, alpha=True, profile_and_exif=True, longest_record=inf)
_JPEG = Holds(8, 0.39, profile_and_exif=True, longest_record=65_500, longest_side=65_500)
_WEBP = Holds(8, inf, alpha=True, profile_and_exif=True, longest_side=16_383)
PNG = Holds(16, 4.7e-4, alpha=True, profile_and_exif=True, longest_record=inf)
# A later signature overrules an earlier one: DICOM's preamble may look like any other format.
FORMATS = [
    ImageFormat("PNG", (".png",), rb"\x89PNG", "common", PNG),
    ImageFormat("TIFF", (".tif", ".tiff"), rb"II[*+]\x00|MM\x00[*+]", "tiff", _TIFF, paged=True),
    ImageFormat("JPEG", (".jpg", ".jpeg"), rb"\xff\xd8\xff", "common", _JPEG),
    ImageFormat("WebP", (".webp",), rb"RIFF.{4}WEBP", "common", _WEBP),
    ImageFormat("BMP", (".bmp",), rb"BM", "common", Holds(8, 0.39)),
    ImageFormat("PGM", (".pgm", ".ppm"), rb"P[1-6]\s", "common", Holds(16, inf, colour=False)),
    ImageFormat("DICOM", (".dcm",), rb".{128}DICM|[\x02\x08]\x00[\x00-\x16]\x00", "dicom"),
]
SUFFIXES = tuple(suffix for each in FORMATS for suffix in each.suffixes)
WRITERS = {at: each for each in FORMATS if each.holds for at in each.suffixes if at != ".ppm"}
FORMAT_NAMES = f"{', '.join(each.title for each in FORMATS[:-1])} or {FORMATS[-1].title}"


def writer_for(path: Path) -> ImageFormat:
    check_suffix(path, *WRITERS)
    return WRITERS[path.suffix.lower()]
