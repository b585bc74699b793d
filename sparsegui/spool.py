"""Arrays kept in a nameless temporary file, so that a long stack does not fill the memory."""

import copy
import math
import tempfile
import threading
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np

from sparsegui.arrays import Array


class Spool(Sequence[Any]):
    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (lives as long as its arrays)
        self._places: list[tuple[int, np.dtype[Any], tuple[int, ...]]] = []
        self._lock = threading.Lock()
        self._whole: Spool | None = None  # a part keeps that, and so the file, alive
        weakref.finalize(self, self._file.close)

    def append(self, array: Array) -> None:
        self._places.append((self._file.tell(), array.dtype, array.shape))
        self._file.write(np.ascontiguousarray(array).data)

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            part = copy.copy(self)
            part._places, part._whole = self._places[index], self
            return part
        start, dtype, shape = self._places[index]
        with self._lock:
            self._file.seek(start)
            return np.fromfile(self._file, dtype, math.prod(shape)).reshape(shape)
