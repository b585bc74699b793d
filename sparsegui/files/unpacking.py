"""Reading anywhere in a gzip file, without unpacking all that comes before each time."""

import io
import zlib
from bisect import bisect_right
from typing import Any, BinaryIO

PIECE = 1 << 16
MARK_EVERY = 1 << 22  # bytes: a mark takes about 40 kB
GZIP = 31

Checkpoint = tuple[int, int, Any]  # places in the content and in the file, and the unpacker there


class Unpacking(io.RawIOBase):
    """Reading on from the last read costs no more than gzip does. Not for several threads."""

    def __init__(self, packed: BinaryIO) -> None:
        self._packed, self._position = packed, 0
        self._marks: list[Checkpoint] = [(0, 0, zlib.decompressobj(GZIP))]
        self._latest = self._marks[0]

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = offset
        return offset

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        start, target = self._position, memoryview(buffer).cast("B")
        nearest = self._marks[bisect_right(self._marks, start, key=lambda mark: mark[0]) - 1]
        done, place, unpacker = self._latest if nearest[0] <= self._latest[0] <= start else nearest
        unpacker, end = unpacker.copy(), start + len(target)
        while done < end:
            self._packed.seek(place)
            piece = self._packed.read(PIECE)
            unpacker = zlib.decompressobj(GZIP) if unpacker.eof else unpacker
            content = unpacker.decompress(
                piece, min((start if done < start else end) - done, MARK_EVERY)
            )
            if not (piece or content):
                break
            place += len(piece) - len(unpacker.unused_data or unpacker.unconsumed_tail)
            if done >= start:
                target[done - start : done - start + len(content)] = content
            if (done := done + len(content)) >= self._marks[-1][0] + MARK_EVERY:
                self._marks.append((done, place, unpacker.copy()))
        self._latest, self._position = (done, place, unpacker), max(done, start)
        return self._position - start
