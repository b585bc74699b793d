"""IDX files, MNIST's format: unsigned bytes after a short header, perhaps gzipped."""

import gzip
import math
import re
from pathlib import Path

import numpy as np

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files.access import reading
from sparsegui.files.container import MAX_UNPACKED_BYTES

UNSIGNED_BYTES = b"\0\0\x08"
PIECE = 1 << 24


def is_idx(path: Path) -> bool:
    return bool(re.search(r"(ubyte|\.idx\d?)(\.gz)?$", path.name.lower())) and not path.is_dir()


def read_idx(path: Path) -> Array:
    with reading(path, "IDX file") as file:
        stream = gzip.GzipFile(fileobj=file) if path.suffix.lower() == ".gz" else file
        if stream.read(3) != UNSIGNED_BYTES:
            raise InputError("this is no IDX file of unsigned bytes.")
        dimensions = stream.read(1)[0]
        shape = np.frombuffer(stream.read(4 * dimensions), ">u4", dimensions).tolist()
        if (size := math.prod(shape)) > MAX_UNPACKED_BYTES:
            raise InputError("it would unpack to more than the limit of 4 GB.")
        # In pieces, so that a header that lies does not claim the memory.
        content = b"".join(stream.read(min(PIECE, size - at)) for at in range(0, size, PIECE))
        stream.read(1)  # at its end, gzip checks the sum
        if len(content) < size:
            raise ValueError("it ends early")
        return np.frombuffer(content, np.uint8).reshape(shape)
