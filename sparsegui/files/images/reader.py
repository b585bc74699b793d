"""Opening image files. The content decides the format, not the name."""

import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO

from sparsegui.errors import InputError
from sparsegui.files import Key
from sparsegui.files.access import reading
from sparsegui.files.images.common import read_common
from sparsegui.files.images.model import Image
from sparsegui.files.images.tiff import read_tiff, tiff_frames

SIGNATURES = {
    "DICOM": rb".{128}DICM|[\x02\x08]\x00[\x00-\x16]\x00",  # first: its preamble may look like TIFF
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8\xff",
    "TIFF": rb"II[*+]\x00|MM\x00[*+]",
    "BMP": rb"BM",
    "WEBP": rb"RIFF.{4}WEBP",
    "PPM": rb"P[1-6]\s",
}


@dataclass(frozen=True)
class ImageRef:
    """One frame of one file, as the file was when it was listed."""

    path: Path
    name: str = field(compare=False)
    pages: tuple[int, ...]
    stamp: tuple[int, int]
    frames_in_file: int

    @property
    def key(self) -> Key:
        """Names the frame whatever becomes of the file."""
        return self.path.resolve(), self.pages[0]

    def refreshed(self) -> "ImageRef":
        """The same frame of the file as it is now."""
        with reading(self.path, "image") as stream:
            if _stamp(stream) == self.stamp:
                return self
        now = list_frames(self.path)
        if len(now) != self.frames_in_file:
            raise InputError(f"{self.path}: its number of pages has changed; open it again.")
        return replace(self, stamp=now[0].stamp)

    def read(self) -> Image:
        with reading(self.path, "image") as stream:
            if _stamp(stream) != self.stamp:
                raise InputError("the file changed while it was in use; try again.")
            format_name = _format_of(stream)
            if format_name == "TIFF":
                return read_tiff(stream, self.pages).image()
            if format_name == "DICOM":
                from sparsegui.files.images.dicom import read_dicom  # slow to import, seldom used

                return read_dicom(stream).image()
            return read_common(stream, format_name).image()


def read_image(path: str | os.PathLike[str]) -> Image:
    """The image in a file: of a multi-page TIFF, the first."""
    return list_frames(Path(path))[0].read()


def frame_at(path: Path, page: int) -> ImageRef:
    """The frame that starts on this page, counted from 0."""
    for frame in list_frames(path):
        if frame.pages[0] == page:
            return frame
    raise InputError(f"{path}: it has lost its page {page + 1}.")


def list_frames(path: Path) -> list[ImageRef]:
    """The frames in a file, without decoding them."""
    with reading(path, "image") as stream:
        frames = tiff_frames(stream) if _format_of(stream) == "TIFF" else [(0,)]
        stamp = _stamp(stream)
    return [
        ImageRef(
            path,
            path.name + (f", page {number}" if len(frames) > 1 else ""),
            pages,
            stamp,
            len(frames),
        )
        for number, pages in enumerate(frames, 1)
    ]


def _format_of(stream: BinaryIO) -> str:
    start = stream.read(132)
    stream.seek(0)
    for format_name, signature in SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            return format_name
    raise InputError("this is not a PNG, JPEG, TIFF, BMP, WebP, PGM or DICOM image.")


def _stamp(stream: BinaryIO) -> tuple[int, int]:
    status = os.fstat(stream.fileno())
    return status.st_size, status.st_mtime_ns
