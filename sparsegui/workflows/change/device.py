"""Differences from measurements that a real device recorded."""

import math
from pathlib import Path

import numpy as np

from sparsegui.arrays import Array
from sparsegui.change.blocks import grid_of
from sparsegui.change.camera import Camera
from sparsegui.change.settings import EstimateSettings
from sparsegui.change.simulation import Loop, Step
from sparsegui.change.statistics import bundled_statistics
from sparsegui.errors import InputError
from sparsegui.features.levels import WHITE
from sparsegui.files.access import reading
from sparsegui.files.provenance import file_source, provenance_of
from sparsegui.progress import Progress
from sparsegui.workflows.change.footage import Footage
from sparsegui.workflows.change.runs import Run

SIDES = (8, 16)


def recorded(
    measurements: Path, matrix_file: Path, reference: Path | None, settings: EstimateSettings
) -> Run:
    """`reference` is a whole frame from just before the first measured one."""
    matrix, first = _matrix_in(matrix_file), Footage([reference]) if reference else None
    side = math.isqrt(matrix.shape[1])
    values = _frames_in(measurements, len(matrix), grid_of(first.shape, side) if first else None)
    count, statistics = len(values) - (first is None), bundled_statistics(side)
    if count < 1:
        raise InputError(f"{measurements}: it has one frame; give the whole frame before it too.")
    if first:
        low, unit, start = first.ends.low, first.unit, first[0]
    else:
        shape = values.shape[1] * side, values.shape[2] * side
        start = Camera(matrix, 0, statistics, "l2").first_frame(
            _finite(values, 0, measurements), shape
        )
        low, unit = 0, float(np.quantile(np.abs(start), 0.999)) / WHITE or 1
        start /= unit
    camera = Camera(
        matrix, settings.noise(float(np.mean(start**2))), statistics, settings.estimator
    )

    def measured(number: int) -> Array:
        return (
            _finite(values, number - (first is not None), measurements) - low * matrix.sum(axis=1)
        ) / unit

    loop = Loop(camera, 0, start, measured, 1)

    def step(number: int, progress: Progress) -> Step:
        return Step(number, loop.difference(number, progress))

    files = [measurements, matrix_file, *filter(None, [reference])]
    made = provenance_of("change estimate", settings.record(), map(file_source, files))
    return Run(
        count,
        step,
        lambda number: f"frame {number + 1} to frame {number + 2}",
        lambda _: made,
        matrix,
        unit,
        settings.threshold,
        files,
        "Each estimate is the next one's reference. The statistics are the bundled ones.",
        pixel_size=first.pixel_size if first else None,
    )


def _numbers_in(path: Path) -> Array:
    with reading(path, ".npy file"):
        values = np.lib.format.open_memmap(path, "r")
        if values.dtype.kind not in "uif" or not values.size:
            raise InputError("it holds no real numbers.")
        return values


def _matrix_in(path: Path) -> Array:
    matrix = _numbers_in(path)
    if matrix.ndim != 2 or matrix.shape[1] not in np.square(SIDES) or len(matrix) > matrix.shape[1]:
        raise InputError(
            f"{path}: a sampling matrix is M×64 or M×256, and this is {_size(matrix.shape)}."
        )
    if not (np.isfinite(matrix).all() and matrix.any()):
        raise InputError(f"{path}: its weights must be finite, and not all 0.")
    return np.array(matrix, float)


def _frames_in(path: Path, count: int, grid: tuple[int, int] | None) -> Array:
    """Frames × block rows × block columns × measurements."""
    values = _numbers_in(path)
    if values.shape[-1:] != (count,):
        raise InputError(
            f"{path}: it is {_size(values.shape)}, but the matrix gives {count} measurements a "
            "block; they must be the last axis."
        )
    if grid is None and values.ndim != 4:
        raise InputError(
            f"{path}: it is {_size(values.shape)}, not frames × rows × columns × {count}."
        )
    if grid and values.shape[-3:-1] != grid and values.shape[-2:-1] != (grid[0] * grid[1],):
        raise InputError(
            f"{path}: it is {_size(values.shape)}, but the whole frame has {_size(grid)} blocks."
        )
    return values.reshape(-1, *grid, count) if grid else values


def _finite(values: Array, number: int, path: Path) -> Array:
    if not np.isfinite(values[number]).all():
        raise InputError(f"{path}: frame {number + 1} has values that are not finite numbers.")
    return np.array(values[number], float).reshape(-1, values.shape[-1])


def _size(shape: tuple[int, ...]) -> str:
    return "×".join(map(str, shape))
