"""The table of image formats. A format's own code is imported when a file of it is first met."""

import re
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Any, BinaryIO

from sparsegui.errors import InputError
from sparsegui.files.access import check_suffix
from sparsegui.lazy import deferred


@dataclass(frozen=True)
class Holds:
    """What a file that we write in a format can hold."""

    bits: int | None  # None: any type of pixel
    smallest_pixel: float  # µm: finer sizes overflow its resolution field
    alpha: bool = False
    tags: bool = False  # a colour profile, EXIF, and any calibration
    longest_record: float = 0
    longest_side: int = 2**31 - 1
    colour: bool = True
    measurements: bool = False  # channels, georeferencing, units and a mark for missing values


@dataclass(frozen=True)
class ImageFormat:
    """`signature` matches the start of its files. Without `holds`, it is only read.

    Its `module` has `planes(stream)`, which lists the frames. If it is written, that or its
    `writer` has `write(stream, image, title, compress)` and `record(stream)`, the text with an
    export's provenance. In a folder, a file of a `twin` format gives way to another of its name, as
    a camera saves both; and if the format is `doubtful`, its module's `is_picture(path)` decides.
    """

    title: str
    suffixes: tuple[str, ...]
    signature: bytes
    module: str
    holds: Holds | None = None
    writer: str = ""
    twin: bool = False
    doubtful: bool = False

    def call(self, function: str, *arguments: Any) -> Any:
        module = self.writer if self.writer and function in ("write", "record") else self.module
        return deferred(f"sparsegui.files.images.{module}:{function}")(*arguments)


_TIFF = Holds(None, 2.4e-6, alpha=True, tags=True, longest_record=inf, measurements=True)
_JPEG = Holds(8, 0.39, tags=True, longest_record=65_500, longest_side=65_500)
_WEBP = Holds(8, inf, alpha=True, tags=True, longest_side=16_383)
PNG = Holds(16, 4.7e-4, alpha=True, tags=True, longest_record=inf)
_COMMON = "common_writer"
_TIFF_START = rb"II[*+]\x00|MM\x00[*+]"
_RAW_SUFFIXES = (
    ".nef .nrw .cr2 .cr3 .crw .arw .sr2 .dng .orf .rw2 .rwl .raf .pef .srw .3fr .iiq .mrw"
)
_RAW_START = (
    rb"II\*\x00.{4}(CR\x02|IIII)|.{4}ftypcrx |IIR[OS]|MMOR|IIU\x00|FUJIFILM|.{6}HEAPCCDR|\x00MRM"
)
TIFF = ImageFormat(
    "TIFF", (".tif", ".tiff", ".stk", ".lsm", ".btf"), _TIFF_START, "tiff", _TIFF, "tiff_writer"
)
NIFTI = ImageFormat("NIfTI", (".nii", ".nii.gz"), rb".{344}n\+1|.{4}n\+2\x00|\x1f\x8b", "nifti")
# A later signature overrules an earlier one: DICOM's preamble may look like any other format.
FORMATS = [
    ImageFormat("PNG", (".png",), rb"\x89PNG", "common", PNG, _COMMON),
    TIFF,
    ImageFormat("JPEG", (".jpg", ".jpeg"), rb"\xff\xd8\xff", "common", _JPEG, _COMMON),
    ImageFormat("WebP", (".webp",), rb"RIFF.{4}WEBP", "common", _WEBP, _COMMON),
    ImageFormat("BMP", (".bmp",), rb"BM", "common", Holds(8, 0.39), _COMMON),
    ImageFormat(
        "PGM", (".pgm", ".ppm"), rb"P[1-6]\s", "common", Holds(16, inf, colour=False), _COMMON
    ),
    ImageFormat("camera RAW", tuple(_RAW_SUFFIXES.split()), _RAW_START, "camera_raw", twin=True),
    ImageFormat(
        "HEIC", (".heic", ".heif", ".hif"), rb".{4}ftyp.{,24}he[iv][cxms]", "heic", twin=True
    ),
    ImageFormat("CZI", (".czi",), rb"ZISRAWFILE", "czi"),
    ImageFormat("LIF", (".lif",), rb"p\x00{3}.{4}\*.{4}<\x00", "lif"),
    ImageFormat("ND2", (".nd2",), rb"\xda\xce\xbe\x0a|\x00{3}\x0cjP  .*LABORATORY", "nikon"),
    NIFTI,
    ImageFormat("PDF", (".pdf",), rb"\s*%PDF-", "pdf", doubtful=True),
    ImageFormat("DICOM", (".dcm",), rb".{128}DICM|[\x02\x08]\x00[\x00-\x16]\x00", "dicom"),
]
SUFFIXES = tuple(suffix for each in FORMATS for suffix in each.suffixes)
READ_ONLY = (".ppm", ".stk", ".lsm", ".btf")
WRITERS = {
    at: each for each in FORMATS if each.holds for at in each.suffixes if at not in READ_ONLY
}
FORMAT_NAMES = f"{', '.join(each.title for each in FORMATS[:-1])} or {FORMATS[-1].title}"


def format_of(stream: BinaryIO) -> ImageFormat:
    start = stream.read(512)
    stream.seek(0)
    for each in reversed(FORMATS):
        if re.match(each.signature, start, re.DOTALL):
            return each
    raise InputError(f"this is not a {FORMAT_NAMES} image.")


def format_named(path: Path) -> ImageFormat | None:
    return next((each for each in FORMATS if path.name.lower().endswith(each.suffixes)), None)


def writer_for(path: Path) -> ImageFormat:
    check_suffix(path, *WRITERS)
    return WRITERS[path.suffix.lower()]
