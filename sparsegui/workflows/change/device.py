"""Differences from measurements that a real device recorded."""

import math
from pathlib import Path

import numpy as np
from scipy import linalg

from sparsegui.analysis.change.blocks import grid_of
from sparsegui.analysis.change.camera import Camera
from sparsegui.analysis.change.settings import EstimateSettings
from sparsegui.analysis.change.simulation import Difference, Loop, mean_square, some_early
from sparsegui.analysis.change.statistics import bundled_statistics
from sparsegui.arrays import LARGEST_WEIGHT, Array
from sparsegui.errors import InputError
from sparsegui.files.provenance import file_source, provenance_of
from sparsegui.files.recordings import Recording, numbers_in, size_text
from sparsegui.imaging.image import Tags
from sparsegui.imaging.levels import WHITE
from sparsegui.progress import Progress
from sparsegui.workflows.change.footage import Footage
from sparsegui.workflows.change.runs import ChangeRun

SIDES = (8, 16)


def recorded_run(
    measurements: Path, matrix_file: Path, reference: Path | None, settings: EstimateSettings
) -> ChangeRun:
    """The run of a device's recorded measurements.

    `reference` is a whole frame from just before the first measured one.
    """
    matrix, first = _matrix_in(matrix_file), Footage([reference]) if reference else None
    side = math.isqrt(matrix.shape[1])
    recording = Recording(measurements, len(matrix), grid_of(first.shape, side) if first else None)
    count, statistics = recording.frames - (first is None), bundled_statistics(side)
    if count < 1:
        raise InputError(f"{measurements}: it has one frame; give the whole frame before it too.")
    # Repeated patterns are merged. The turn is orthogonal, so the noise stays as it was.
    turn = linalg.orth(matrix)
    plain = Camera(turn.T @ matrix, 0, statistics, "l2")
    shape = [at * side for at in recording.grid]
    rough = [plain.first_frame(recording[at] @ turn, shape) for at in some_early(recording.frames)]
    if first:
        low, unit, start = first.ends.low, first.ends.unit, first[0]
    else:
        low, unit = 0, max(float(np.quantile(np.abs(at), 0.999)) for at in rough) / WHITE or 1
        start = rough[0] / unit
    noise = settings.noise(mean_square((each - low) / unit for each in rough))
    camera = Camera(plain.matrix, noise, statistics, settings.estimator)

    def measured(number: int) -> Array:
        return (recording[number - (first is not None)] - low * matrix.sum(axis=1)) @ turn / unit

    loop = Loop(camera, 0, start, measured, 1)

    def step(number: int, progress: Progress) -> Difference:
        return Difference(number, loop.difference(number, progress))

    files = [measurements, matrix_file, *filter(None, [reference])]
    made = provenance_of("change estimate", settings.record(), map(file_source, files))
    return ChangeRun(
        count,
        step,
        lambda number: f"frame {number + 1} to frame {number + 2}",
        lambda _: made,
        matrix,
        unit,
        settings.threshold,
        files,
        "Each estimate builds on the one before, so errors can add up.",
        geometry=first.geometry if first else Tags(),
    )


def _matrix_in(path: Path) -> Array:
    matrix = numbers_in(path)
    if matrix.ndim != 2 or matrix.shape[1] not in np.square(SIDES) or len(matrix) > matrix.shape[1]:
        raise InputError(
            f"{path}: a sampling matrix is M×64 or M×256, and this is {size_text(matrix.shape)}."
        )
    weights = np.array(matrix, float)
    if not 1 / LARGEST_WEIGHT <= np.abs(weights).max() <= LARGEST_WEIGHT:
        raise InputError(f"{path}: its weights must be finite, of a usable size, and not all 0.")
    return weights
