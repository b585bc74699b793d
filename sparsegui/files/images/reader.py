"""Opening image files. The content decides the format, not the name."""

import io
import os
import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

from sparsegui.errors import InputError
from sparsegui.files.access import digest_of, reading
from sparsegui.files.images.decoded import PageOffsets
from sparsegui.files.images.formats import FORMAT_NAMES, FORMATS, ImageFormat
from sparsegui.files.provenance import file_source
from sparsegui.imaging.identity import FrameKey, PictureId, pixel_checksum
from sparsegui.imaging.image import Image


@dataclass(frozen=True)
class ImageRef:
    """One frame of one file, as the file was when it was listed. It starts on `page`."""

    path: Path
    name: str = field(compare=False)
    page: int
    stamp: tuple[int, int]
    frames_in_file: int
    pages: PageOffsets = field(default_factory=dict, compare=False)

    @property
    def key(self) -> FrameKey:
        """Names the frame whatever becomes of the file."""
        return self.path.resolve(), self.page

    @property
    def page_record(self) -> dict[str, Any]:
        return {"page": self.page + 1} if self.frames_in_file > 1 else {}

    def refreshed(self) -> "ImageRef":
        """The same frame of the file as it is now."""
        now = frame_at(self.path, self.page)
        if now.frames_in_file != self.frames_in_file:
            raise InputError(f"{self.path}: its number of pages has changed; open it again.")
        return replace(now, name=self.name)

    def read(self) -> Image:
        with reading(self.path, "image") as stream:
            if _stamp(stream)[:2] != self.stamp:
                raise InputError("the file changed while it was in use; try again.")
            return _format_of(stream).call("read", stream, self.pages).image()

    def identify(self, image: Image | None = None) -> PictureId:
        """Give the `image` if it has just been read."""
        known = checksums_of(digest := digest_of(self.path))
        if self.page not in known:
            known[self.page] = pixel_checksum(image or frame_at(*self.key).read())
        return PictureId(digest, self.page, known[self.page], self.name)

    def shows(self, picture: PictureId) -> bool:
        """Whether the file has this picture now. It is decoded only if its bytes have changed."""
        same_file = picture.matches(PictureId(digest_of(self.path), self.page))
        return same_file or picture.matches(self.identify())


def read_image(path: str | os.PathLike[str]) -> Image:
    """The image in a file: of a multi-page TIFF, the first."""
    return list_frames(Path(path))[0].read()


def decode_image(encoded: bytes) -> Image:
    """Of a picture that a saved file keeps."""
    try:
        stream = io.BytesIO(encoded)
        return _format_of(stream).call("read", stream, {0: 0}).image()
    except Exception as error:  # decoders raise every type there is
        raise InputError("a picture that is kept in the model is damaged.") from error


def list_frames(path: Path) -> list[ImageRef]:
    """The frames in a file, without decoding them."""
    return list(_frames_now(path).values())


def frame_at(path: Path, page: int) -> ImageRef:
    """The frame that starts on this page, counted from 0."""
    if page not in (frames := _frames_now(path)):
        raise InputError(f"{path}: it has lost its page {page + 1}.")
    return frames[page]


def frame_source(frame: ImageRef) -> dict[str, Any]:
    """Names a frame in an export's provenance."""
    return file_source(frame.path) | frame.page_record


def frame_record(frame: ImageRef) -> dict[str, Any]:
    """Names a frame for a script."""
    return {"file": str(frame.path)} | frame.page_record


@lru_cache(4096)
def checksums_of(sha256: str) -> dict[int, str]:
    """Of those pages of a file that have been identified."""
    return {}


def _frames_now(path: Path) -> dict[int, ImageRef]:
    with reading(path, "image") as stream:
        return _frames(path, _stamp(stream))


@lru_cache(16)  # or going through a file's pages would list them all for each
def _frames(path: Path, stamp: tuple[int, ...]) -> dict[int, ImageRef]:
    with path.open("rb") as stream:
        kind = _format_of(stream)
        found = kind.call("frames", stream) if kind.paged else [{0: 0}]
    frames = {}
    for number, pages in enumerate(found, 1):
        name = f"{path.name}, page {number}" if len(found) > 1 else path.name
        first = next(iter(pages))
        frames[first] = ImageRef(path, name, first, (stamp[0], stamp[1]), len(found), pages)
    return frames


def _format_of(stream: BinaryIO) -> ImageFormat:
    start = stream.read(132)
    stream.seek(0)
    for each in reversed(FORMATS):
        if re.match(each.signature, start, re.DOTALL):
            return each
    raise InputError(f"this is not a {FORMAT_NAMES} image.")


def _stamp(stream: BinaryIO) -> tuple[int, ...]:
    status = os.fstat(stream.fileno())
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
