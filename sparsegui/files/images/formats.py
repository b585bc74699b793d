"""The table of image formats. A format's own code is imported when a file of it is first met."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import BinaryIO

from sparsegui.files.access import check_suffix
from sparsegui.files.images.decoded import Decoded, PageOffsets
from sparsegui.files.provenance import PNG_KEYWORD
from sparsegui.imaging.image import Image
from sparsegui.lazy import deferred


@dataclass(frozen=True)
class Writer:
    """What a format can hold. `read_record` gives the text that holds an export's provenance."""

    suffixes: tuple[str, ...]
    write: Callable[[BinaryIO, Image], None]
    bits: int | None  # None: any type of pixel
    smallest_pixel: float  # µm: finer sizes overflow the format's resolution field
    colour: bool = True
    alpha: bool = False
    profile_and_exif: bool = False
    longest_side: int = 2**31 - 1
    longest_record: float = 0
    read_record: Callable[[BinaryIO], str] = lambda _: ""


@dataclass(frozen=True)
class ImageFormat:
    """`signature` matches the start of its files, and `frames` lists a file's without decoding."""

    title: str
    suffixes: tuple[str, ...]
    signature: bytes
    read: Callable[[BinaryIO, PageOffsets], Decoded]
    writer: Writer | None = None
    frames: Callable[[BinaryIO], list[PageOffsets]] = lambda _: [{0: 0}]


_HERE = "sparsegui.files.images"
_READ, _WRITE = f"{_HERE}.pillow_formats:read_common", f"{_HERE}.pillow_formats:write_common"
_RECORD = f"{_HERE}.pillow_formats:read_record"
PNG = Writer(
    (".png",),
    deferred(f"{_HERE}.pillow_formats:write_png"),
    16,
    4.7e-4,
    alpha=True,
    profile_and_exif=True,
    longest_record=inf,
    read_record=deferred(_RECORD, PNG_KEYWORD),
)
_TIFF = Writer(
    (".tif", ".tiff"),
    deferred(f"{_HERE}.tiff_writer:write_tiff"),
    None,
    2.4e-6,
    alpha=True,
    profile_and_exif=True,
    longest_record=inf,
    read_record=deferred(f"{_HERE}.tiff:read_record"),
)
_JPEG = Writer(
    (".jpg", ".jpeg"),
    deferred(_WRITE, "JPEG"),
    8,
    0.39,
    profile_and_exif=True,
    longest_side=65_500,
    longest_record=65_500,
    read_record=deferred(_RECORD, "comment"),
)
_WEBP = Writer(
    (".webp",),
    deferred(_WRITE, "WEBP"),
    8,
    inf,
    alpha=True,
    profile_and_exif=True,
    longest_side=16_383,
)
_BMP = Writer((".bmp",), deferred(_WRITE, "BMP"), 8, 0.39)
_PGM = Writer((".pgm",), deferred(_WRITE, "PPM"), 16, inf, colour=False)

# A later signature overrules an earlier one: DICOM's preamble may look like any other format.
FORMATS = [
    ImageFormat("PNG", PNG.suffixes, rb"\x89PNG", deferred(_READ, "PNG"), PNG),
    ImageFormat("JPEG", _JPEG.suffixes, rb"\xff\xd8\xff", deferred(_READ, "JPEG"), _JPEG),
    ImageFormat(
        "TIFF",
        _TIFF.suffixes,
        rb"II[*+]\x00|MM\x00[*+]",
        deferred(f"{_HERE}.tiff:read_tiff"),
        _TIFF,
        deferred(f"{_HERE}.tiff:tiff_frames"),
    ),
    ImageFormat("BMP", _BMP.suffixes, rb"BM", deferred(_READ, "BMP"), _BMP),
    ImageFormat("WebP", _WEBP.suffixes, rb"RIFF.{4}WEBP", deferred(_READ, "WEBP"), _WEBP),
    ImageFormat("PGM", (".pgm", ".ppm"), rb"P[1-6]\s", deferred(_READ, "PPM"), _PGM),
    ImageFormat(
        "DICOM",
        (".dcm",),
        rb".{128}DICM|[\x02\x08]\x00[\x00-\x16]\x00",
        deferred(f"{_HERE}.dicom:read_dicom"),
    ),
]
SUFFIXES = tuple(suffix for each in FORMATS for suffix in each.suffixes)
WRITERS = {at: each.writer for each in FORMATS if each.writer for at in each.writer.suffixes}
FORMAT_NAMES = f"{', '.join(each.title for each in FORMATS[:-1])} or {FORMATS[-1].title}"


def writer_for(path: Path) -> Writer:
    check_suffix(path, *WRITERS)
    return WRITERS[path.suffix.lower()]
