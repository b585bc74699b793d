"""A device's measurements in a `.npy` file, read a frame at a time."""

from pathlib import Path

import numpy as np

from sparsegui.arrays import LARGEST_WEIGHT, Array
from sparsegui.errors import InputError
from sparsegui.files.access import reading


class Recording:
    """Frames × block rows × block columns × `count`. With a known `grid`, blocks may be flat."""

    def __init__(self, path: Path, count: int, grid: tuple[int, int] | None) -> None:
        shape, self._path, self._count = numbers_in(path).shape, path, count
        problem = ""
        if shape[-1:] != (count,):
            problem = f"but the matrix gives {count} measurements a block, as the last axis"
        elif grid is None and len(shape) != 4:
            problem = f"not frames × rows × columns × {count}"
        elif grid and shape[-3:-1] != grid and shape[-2:-1] != (grid[0] * grid[1],):
            problem = f"but the whole frame has {size_text(grid)} blocks"
        if problem:
            raise InputError(f"{path}: it is {size_text(shape)}, {problem}.")
        self.grid, self._stamp = grid or shape[1:3], _stamp(path)
        self.frames = int(np.prod(shape) // np.prod([*self.grid, count]))

    def __getitem__(self, number: int) -> Array:
        """A block a row. Opened anew, since a file that shrinks while mapped ends the process."""
        values = numbers_in(self._path)
        if _stamp(self._path) != self._stamp:
            raise InputError(f"{self._path}: the file has changed; choose it again.")
        frame = np.array(values.reshape(self.frames, -1, self._count)[number], float)
        if not np.abs(frame).max() <= LARGEST_WEIGHT:
            problem = "has values that are not numbers, or are impossibly large"
            raise InputError(f"{self._path}: frame {number + 1} {problem}.")
        return frame


def numbers_in(path: Path) -> Array:
    with reading(path, ".npy file"):
        values = np.lib.format.open_memmap(path, "r")
        if values.dtype.kind not in "buif" or not values.size:
            raise InputError("it holds no real numbers.")
        return values


def size_text(shape: tuple[int, ...]) -> str:
    return "×".join(map(str, shape))


def _stamp(path: Path) -> tuple[int, int]:
    return path.stat().st_size, path.stat().st_mtime_ns
