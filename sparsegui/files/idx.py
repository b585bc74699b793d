"""IDX files, MNIST's format: unsigned bytes after a short header, perhaps gzipped."""

import gzip
import math
import re
from pathlib import Path

import numpy as np

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files.access import reading
from sparsegui.files.archives import check_unpacked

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
        check_unpacked(size := math.prod(shape))
        content = bytearray()  # grown in pieces, so that a header that lies claims no memory
        while len(content) < size and (piece := stream.read(min(PIECE, size - len(content)))):
            content += piece
        if len(content) < size:
            raise ValueError("it ends early")
        if stream.read(1):  # at its end, gzip also checks the sum
            raise ValueError("it is longer than its header says")
        return np.frombuffer(content, np.uint8).reshape(shape)
