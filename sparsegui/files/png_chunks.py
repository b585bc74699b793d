"""Adding chunks to an encoded PNG."""

import struct
import zlib
from collections.abc import Iterable, Iterator

HEADER_END = 33


def with_chunks(
    encoded: bytes | bytearray, chunks: Iterable[bytes]
) -> Iterator[bytes | memoryview]:
    """The file's parts. Each chunk is given as its type followed by its data."""
    yield memoryview(encoded)[:HEADER_END]
    for chunk in chunks:
        yield struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    yield memoryview(encoded)[HEADER_END:]
