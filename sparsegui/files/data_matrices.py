"""Samples and their classes in a MATLAB `.mat` or NumPy `.npz` file."""

import math
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files.access import reading
from sparsegui.files.archives import open_archive, read_array
from sparsegui.files.matlab import read_matlab

LABEL_NAMES = ("y", "gnd", "labels", "label", "target", "classes", "class")
SMALLEST_PICTURE = 12  # pixels a side
UNEVEN = 1.5


def read_data_matrix(path: Path) -> tuple[Array, list[str] | None]:
    """The largest array, a sample first: N×D, or N×H×W(×3) where they are pictures."""
    matlab = path.suffix.lower() == ".mat"
    with reading(path, "matrix file") as stream:
        arrays = read_matlab(stream) if matlab else _read_npz(stream)
        numeric = [at for at in arrays.values() if at.dtype.kind in "buif" and 2 <= at.ndim <= 4]
        data = max(numeric, key=np.size, default=np.zeros(0))
        if not data.size:
            raise InputError("it holds no matrix of numbers.")
        counts = data.shape[0], data.shape[-1]
        vectors = {
            name: each.ravel()
            for name, each in arrays.items()
            if each is not data and each.size in counts and each.size in each.shape
        }
        named = [
            at
            for word in LABEL_NAMES
            for at in arrays
            if at.lower() == word and arrays[at] is not data
        ]
        if named and named[0] not in vectors:
            raise InputError(f"its labels “{named[0]}” are not one for each row or column.")
        few = [
            name
            for name, each in vectors.items()
            if len(set(map(_name, each))) <= len(each) / 2
            and (len(each) == len(data) or data.ndim > 2)
        ]
        if not named and len(few) > 1:
            raise InputError(f"“{few[0]}” and “{few[1]}” could both be the labels; name them y.")
        labels = [_name(each) for each in vectors[(named or few)[0]]] if named or few else None
        last = len(labels) != len(data) if labels else matlab and data.ndim > 2
        data = np.moveaxis(data, -1, 0) if last else data
        if data.ndim == 4 and data.shape[3] not in (1, 3):
            raise InputError(f"an array shaped {data.shape} is no stack of grey or RGB pictures.")
        return _as_pictures(data, matlab) if data.ndim == 2 else data, labels


def _read_npz(stream: BinaryIO) -> dict[str, Array]:
    with open_archive(stream) as archive:
        return {name.removesuffix(".npy"): read_array(archive, name) for name in archive.namelist()}


def _name(value: Any) -> str:
    """MATLAB's cells hold arrays of their own."""
    value = next(iter(np.ravel(value).tolist()), "")
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.12g}"
    return value.decode() if isinstance(value, bytes) else str(value).strip()


def _as_pictures(rows: Array, matlab: bool) -> Array:
    """Rows of a square length are pictures if a value is like the one a line on, as a spectrum's
    is not: there, likeness only falls with distance.
    """
    side = math.isqrt(rows.shape[1])
    if side**2 != rows.shape[1] or side < SMALLEST_PICTURE or not np.isfinite(rows).all():
        return rows
    some = rows[:500].astype(float)
    below, between, far = (
        np.mean((some[:, step:] - some[:, :-step]) ** 2)
        for step in (side, side // 2, side * side // 3)
    )
    if not below < min(0.9 * between, max(far, between)):
        return rows
    # A periodic signal passes that too, but its steps are alike at every place in a line.
    steps = np.mean(np.diff(some) ** 2, axis=0)
    by_place = [steps[place::side].mean() for place in range(side)]
    if max(by_place) < UNEVEN * min(by_place):
        return rows
    pictures = rows.reshape(-1, side, side)
    return pictures.swapaxes(1, 2) if matlab else pictures
