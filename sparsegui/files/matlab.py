"""MATLAB `.mat` files up to `-v7`.

SciPy's reader trusts a file's tags and ends the process on a wrong one, so they are checked first.
"""

import math
import struct
import zlib
from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import BinaryIO

import numpy as np
from scipy import io, sparse

from sparsegui.arrays import Array
from sparsegui.errors import InputError, require
from sparsegui.files.archives import check_unpacked

HEADER = 128
# Types of element, classes of array, and a flag, from MathWorks' "MAT-File Format".
NUMBERS, MATRIX, COMPRESSED = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}, 14, 15
CONTAINERS, SPARSE, PLAIN = range(1, 4), 5, range(4, 16)
COMPLEX = 0x800


def matlab_shapes(stream: BinaryIO) -> dict[str, tuple[int, ...]]:
    if io.matlab.matfile_version(stream)[0] == 2:
        raise InputError("this is a MATLAB 7.3 file; save it again with the option -v7.")
    return {name: shape for name, shape, _ in io.whosmat(_bounded(stream))}


def read_matlab(stream: BinaryIO, names: Sequence[str] | None = None) -> dict[str, Array]:
    """Read the named variables of a .mat file, or all of them. Sparse ones come dense."""
    shapes = matlab_shapes(stream)
    names = [name for name in names or shapes if not name.startswith("__")]
    check_unpacked(sum(8 * math.prod(shapes[name]) for name in names))
    if io.matlab.matfile_version(stream)[0] == 1:
        content = memoryview(stream.read())
        order = "<" if bytes(content[HEADER - 2 : HEADER]) == b"IM" else ">"
        variables = zip(io.whosmat(stream), _elements(content[HEADER:], order), strict=True)
        for (name, *_), (kind, body) in variables:
            if name in names:
                _check_matrix(_inflated(body, order) if kind == COMPRESSED else body, order)
    found = io.loadmat(_bounded(stream), variable_names=names, spmatrix=False)
    return {name: _dense(found[name]) for name in names}


def _bounded(stream: BinaryIO) -> BinaryIO:
    """SciPy asks for as many bytes as a `-v4` header says, and a real file reserves them all."""
    return BytesIO(stream.read()) if io.matlab.matfile_version(stream)[0] == 0 else stream


def _dense(matrix: Array) -> Array:
    if not sparse.issparse(matrix):
        return np.asarray(matrix)
    (columns := sparse.csc_array(matrix)).check_format()
    require((np.diff(columns.indptr) >= 0).all(), "a sparse matrix is out of order")
    return columns.toarray()


def _elements(content: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    while content:
        kind, size = struct.unpack_from(f"{order}II", content)
        if kind >> 16:  # up to four bytes share a word with their tag
            kind, body, end = kind & 0xFFFF, content[4:8][: kind >> 16], 8
        else:
            require(size <= len(content) - 8, "it ends early")
            body, end = content[8 : 8 + size], 8 + size + (kind in NUMBERS) * (-size % 8)
        yield kind, body
        content = content[end:]


def _inflated(packed: memoryview, order: str) -> memoryview:
    size = struct.unpack(f"{order}II", zlib.decompressobj().decompress(packed, 8))[1]
    return memoryview(zlib.decompressobj().decompress(packed, 8 + size))[8:]


def _check_matrix(content: memoryview, order: str) -> None:
    if not (parts := list(_elements(content, order))):
        return
    flags, _ = struct.unpack(f"{order}II", parts[0][1])
    inner, kind = [body for each, body in parts if each == MATRIX], flags & 0xFF
    require({each for each, _ in parts} <= {*NUMBERS, MATRIX}, "it has an unknown type of number")
    if kind in PLAIN or kind in CONTAINERS:
        shape = np.frombuffer(parts[1][1], f"{order}i4").tolist()
        require(len(shape) > 1 and min(shape) >= 0, "a matrix has no shape")
        if kind in CONTAINERS:
            require(math.prod(shape) <= max(1, len(inner)), "a cell array is shorter than it says")
        else:
            expected = (6 if kind == SPARSE else 4) + bool(flags & COMPLEX)
            require(len(parts) == expected and not inner, "a matrix has the wrong parts")
    for body in inner:
        _check_matrix(body, order)
