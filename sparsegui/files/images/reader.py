"""Opening image files. The content decides the format, not the name."""

import io
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, BinaryIO

from sparsegui.errors import InputError, require
from sparsegui.files.access import digest_of, reading
from sparsegui.files.images.decoded import Decoded
from sparsegui.files.images.formats import format_of
from sparsegui.files.images.planes import Lent, Place, Plane, Slice, check_count
from sparsegui.files.provenance import file_source
from sparsegui.imaging.identity import FrameKey, PictureId, pixel_checksum
from sparsegui.imaging.image import Image

SLOW_TO_HASH = 200 << 20  # bytes
AXES = ("series", "time", "plane")


@dataclass(frozen=True)
class ImageRef:
    """One frame of one file, as the file was when it was listed. It starts on `page`.

    Its `place` is among the frames of that file, or of the `volume` that it is a slice of. `axes`
    are those that these differ in. A `developed` frame may have another's white balance.
    For `layers` and `undecoded`, see `Plane`; a frame that is such a `layer` has its name there.
    """

    path: Path
    name: str = field(compare=False)
    page: int
    stamp: tuple[int, int]
    frames_in_file: int
    place: Place = field(default=Place(), compare=False)
    axes: tuple[str, ...] = field(default=(), compare=False)
    slice: Slice | None = field(default=None, compare=False)
    developed: bool = field(default=False, compare=False)
    volume: Path | None = field(default=None, compare=False)
    balanced_like: Path | None = field(default=None, compare=False)
    layers: tuple["ImageRef", ...] = field(default=(), compare=False)
    layer: str = field(default="", compare=False)
    undecoded: str = field(default="", compare=False)

    @property
    def key(self) -> FrameKey:
        """Names the frame whatever becomes of the file."""
        return self.path.resolve(), self.page

    @property
    def numbers(self) -> dict[str, int]:
        """Its series, time and plane from 1, where one page number would not say which it is."""
        plain = self.volume or self.axes in (("time",), ("plane",))
        return {} if plain else {axis: getattr(self.place, axis) + 1 for axis in self.axes}

    @property
    def page_record(self) -> dict[str, Any]:
        if self.layer:
            return {"layer": self.layer}
        return ({"page": self.page + 1} if self.frames_in_file > 1 else {}) | self.numbers

    def refreshed(self) -> "ImageRef":
        """The same frame of the file as it is now."""
        now = frame_at(self.path, self.page, self.frames_in_file)
        if now.frames_in_file != self.frames_in_file:
            raise InputError(f"{self.path}: its number of pages has changed; open it again.")
        return replace(self, stamp=now.stamp, layers=now.layers, undecoded=now.undecoded)

    @property
    def why_no_temperatures(self) -> str:
        """A sentence, if it is a radiometric file that cannot be decoded."""
        start = f"{self.name} is radiometric, but its temperatures cannot be decoded"
        return self.undecoded and f"{start}: {self.undecoded}."

    def read(self) -> Image:
        return self.decoded().image()

    def decoded(self, preview: bool = False) -> Decoded:
        with reading(self.path, "image") as stream:
            if _stamp(stream)[:2] != self.stamp:
                raise InputError("the file changed while it was in use; try again.")
            contents = _contents(self.path, _stamp(stream))
            plane = contents.find(self.page, self.frames_in_file)[1]
            with contents.stream.lent(stream):
                read = partial(plane.read, self.balanced_like) if plane.developed else plane.read
                decoded = plane.preview() if preview and plane.preview else read()
            require(decoded.samples.size, "it has no pixels")
            return decoded

    def identify(self, image: Image | None = None) -> PictureId:
        """Give the `image` if it has just been read."""
        known = checksums_of(digest := digest_of(self.path))
        if self.page not in known:
            known[self.page] = pixel_checksum(image or frame_at(*self.key).read())
        return PictureId(digest, self.page, known[self.page], self.name)

    def glance(self, image: Image) -> PictureId:
        """As `identify`, but a view does not wait for a huge file to be hashed."""
        if self.stamp[0] < SLOW_TO_HASH:
            return self.identify(image)
        return PictureId(
            f"{self.path.name} {self.stamp}", self.page, pixel_checksum(image), self.name
        )

    def shows(self, picture: PictureId) -> bool:
        """Whether the file has this picture now. It is decoded only if its bytes have changed."""
        same_file = picture.matches(PictureId(digest_of(self.path), self.page))
        return same_file or picture.matches(self.identify())


FramesByPage = dict[int, tuple[ImageRef, Plane]]  # by page


@dataclass(frozen=True)
class _Contents:
    """`pages` takes the file as a plain run of pages, with each channel on its own."""

    stream: Lent
    frames: FramesByPage
    pages: FramesByPage

    def find(self, page: int, count: int | None) -> tuple[ImageRef, Plane]:
        if 0 in self.frames:
            picture, plane = self.frames[0]
            for layer in zip(picture.layers, plane.layers, strict=True):
                if layer[0].page == page:
                    return layer
        apart = page not in self.frames or count == len(self.pages) != len(self.frames)
        if page not in (listing := self.pages if apart else self.frames):
            raise InputError(f"it has lost its page {page + 1}.")
        return listing[page]


def read_image(path: str | os.PathLike[str]) -> Image:
    """The image in a file: of several, the first."""
    return list_frames(Path(path))[0].read()


def decode_image(encoded: bytes) -> Image:
    """Decode a picture that a saved file keeps."""
    try:
        kind = format_of(stream := io.BytesIO(encoded))
        require(kind.holds, "it is in a format that is never kept")
        return kind.call("planes", stream)[0].read().image()
    except Exception as error:  # decoders raise every type there is
        raise InputError("a picture that is kept in the model is damaged.") from error


def list_frames(path: Path, channels_apart: bool = False) -> list[ImageRef]:
    """The frames in a file, without decoding them."""
    with reading(path, "image") as stream:
        contents = _contents(path, _stamp(stream))
    return [frame for frame, _ in (contents.pages if channels_apart else contents.frames).values()]


def frame_at(path: Path, page: int, count: int | None = None) -> ImageRef:
    """The frame that starts on this page, counted from 0, of a file that had `count` frames."""
    with reading(path, "image") as stream:
        return _contents(path, _stamp(stream)).find(page, count)[0]


def frame_source(frame: ImageRef) -> dict[str, Any]:
    """Names a frame in an export's provenance."""
    return file_source(frame.path) | frame.page_record


def frame_record(frame: ImageRef) -> dict[str, Any]:
    """Names a frame for a script."""
    return {"file": str(frame.path)} | frame.page_record


def axes_of(places: Sequence[Place]) -> tuple[str, ...]:
    return tuple(axis for axis in AXES if len({getattr(each, axis) for each in places}) > 1)


@lru_cache(4096)
def checksums_of(sha256: str) -> dict[int, str]:
    """The pixel checksums of those pages of a file that have been identified, to add to."""
    return {}


@lru_cache(512)  # or going through a file's frames would list them all for each
def _contents(path: Path, stamp: tuple[int, ...]) -> _Contents:
    with path.open("rb") as stream, Lent(str(path)).lent(stream) as lent:
        planes: list[Plane] = format_of(stream).call("planes", lent)
    check_count(len(planes))
    if not planes:
        raise InputError("it holds no picture.")
    frames = pages = _listing(path, stamp, planes)
    if any(each.pages for each in planes):
        apart = sorted(
            (at for each in planes for at in each.pages or [each]), key=lambda at: at.page
        )
        pages = _listing(
            path, stamp, [replace(at, place=Place(plane=n)) for n, at in enumerate(apart)]
        )
    return _Contents(lent, frames, pages)


def _listing(path: Path, stamp: tuple[int, ...], planes: list[Plane]) -> FramesByPage:
    listing, axes, count = {}, axes_of([each.place for each in planes]), len(planes)
    for number, plane in enumerate(planes, 1):
        facts = (
            plane.page,
            (stamp[0], stamp[1]),
            count,
            plane.place,
            axes,
            plane.slice,
            plane.developed,
        )
        numbers = ImageRef(path, "", *facts).numbers or ({"page": number} if count > 1 else {})
        name = ", ".join([path.name, *(f"{axis} {at}" for axis, at in numbers.items())])
        frame = ImageRef(path, name, *facts, undecoded=plane.undecoded)
        if plane.layers:
            frame = replace(frame, layers=tuple(_layer_of(frame, each) for each in plane.layers))
        listing[plane.page] = frame, plane
    return listing


def _layer_of(frame: ImageRef, plane: Plane) -> ImageRef:
    name = plane.place.series_name
    return replace(
        frame, name=f"{frame.name} ({name})", page=plane.page, place=plane.place, layer=name
    )


def _stamp(stream: BinaryIO) -> tuple[int, ...]:
    status = os.fstat(stream.fileno())
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
