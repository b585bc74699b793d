"""What a format says of a file's frames before any is decoded."""

import io
import math
import os
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from typing import Any, BinaryIO

from sparsegui.errors import InputError
from sparsegui.files.images.decoded import Decoded

MOST_FRAMES = 200_000  # in a file
LARGE_READ = 1 << 24
TEMPERATURES, PHOTO = "temperatures", "photo"  # the names of a thermal camera's layers


@dataclass(frozen=True)
class Place:
    """Among a file's frames, each counted from 0."""

    series: int = 0
    time: int = 0
    plane: int = 0
    series_name: str = ""


@dataclass(frozen=True)
class Slice:
    """A file that is one slice of a scanner's `series`: how far along it lies, and when taken."""

    series: str
    series_name: str
    level: float | None
    number: int


@dataclass(frozen=True)
class Plane:
    """One frame. Saved work knows it by its `page`, so that never changes for a file.

    Where its channels are pages, `pages` are those one by one. A camera's raw frame is `developed`:
    its `read` may be given another such file, to take the white balance from. A `preview`
    is a smaller picture that is much quicker to get.

    A thermal camera's picture has `layers` behind it, which only the jobs that know of them read,
    or else the reason why its temperatures stay `undecoded`.
    """

    page: int
    read: Callable[..., Decoded]
    place: Place = Place()
    pages: tuple["Plane", ...] = ()
    slice: Slice | None = None
    developed: bool = False
    preview: Callable[[], Decoded] | None = None
    layers: tuple["Plane", ...] = ()
    undecoded: str = ""


def check_count(frames: int) -> None:
    if frames > MOST_FRAMES:
        raise InputError(f"with {frames:,} frames it is over the limit of {MOST_FRAMES:,} a file.")


def places_in(
    sizes: Mapping[str, int], first_series: int, name: str, along: str = "Z"
) -> Iterator[tuple[dict[str, int], Place]]:
    """Each frame's indices and place. An axis other than T and `along` makes several series."""
    check_count(math.prod(sizes.values()))
    others = [axis for axis in sizes if axis not in ("T", along)]
    axes = [*others, *(axis for axis in ("T", along) if axis in sizes)]
    each = sizes.get("T", 1) * sizes.get(along, 1)
    for number, indices in enumerate(product(*(range(sizes[axis]) for axis in axes))):
        at = dict(zip(axes, indices, strict=True))
        yield at, Place(first_series + number // each, at.get("T", 0), at.get(along, 0), name)


def places_at(series: Sequence[int], levels: Sequence[int]) -> list[Place]:
    """The places of slices in the order taken. A level that comes again is a later time."""
    spots, counts, seen = [*zip(series, levels, strict=True)], Counter[int](), Counter[object]()
    planes, places = {}, []
    for spot in sorted(set(spots)):
        planes[spot] = counts[spot[0]]
        counts[spot[0]] += 1
    for spot in spots:
        places.append(Place(spot[0], seen[spot], planes[spot]))
        seen[spot] += 1
    return places


def next_series(planes: list[Plane]) -> int:
    check_count(len(planes))
    return planes[-1].place.series + 1 if planes else 0


class Lent(io.RawIOBase):
    """A stream that a library may keep, with all that it has parsed, while the file is closed.

    Each read of a frame lends it the file again. Threads do not share a position.
    """

    def __init__(self, name: str) -> None:
        self.name, self._own = name, threading.local()

    @contextmanager
    def lent(self, stream: BinaryIO) -> Iterator[Any]:
        self._own.stream = stream
        yield self

    def read(self, size: int | None = -1) -> bytes:
        """Never claims more memory than the file has bytes, whatever a damaged header asks for."""
        if size and size > LARGE_READ:
            size = min(size, os.fstat(self.fileno()).st_size)
        return self._own.stream.read(size)

    def readinto(self, buffer: Any) -> int:
        return self._own.stream.readinto(buffer)

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._own.stream.seek(offset, whence)

    def tell(self) -> int:
        return self._own.stream.tell()

    def fileno(self) -> int:
        return self._own.stream.fileno()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def close(self) -> None:
        """The lender does that."""
