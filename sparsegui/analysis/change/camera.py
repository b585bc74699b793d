"""A compressive camera: what it measures, and the differences that are estimated from that."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sparsegui.analysis.change.blocks import padded, to_blocks, to_frame
from sparsegui.analysis.change.candidates import predicted_difference
from sparsegui.analysis.change.linear import LEAST_NOISE, linear_estimator
from sparsegui.analysis.change.penalised import penalised_difference
from sparsegui.analysis.change.statistics import Statistics
from sparsegui.arrays import Array
from sparsegui.parallel import serial_blas
from sparsegui.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Camera:
    """Frames and `noise` are in grey levels. Measurements have a block a row."""

    matrix: Array
    noise: float
    statistics: Statistics
    estimator: str

    @property
    def side(self) -> int:
        return int(self.matrix.shape[1] ** 0.5)

    def see(self, frame: Array, seed: int) -> Array:
        """The whole frame."""
        random = np.random.default_rng([seed, 0])
        return frame + self.noise * random.standard_normal(frame.shape, np.float32)

    def measure(self, frame: Array, seed: int) -> Array:
        exact = to_blocks(frame, self.side) @ self.matrix.T
        return exact + np.random.default_rng([seed, 1]).normal(0, self.noise, exact.shape)

    def difference(self, reference: Array, measured: Array, progress: Progress = silent) -> Array:
        """The measured frame less the earlier one, of which `reference` is a noisy copy."""
        whole, known = (
            padded(reference.astype(np.float32), self.side),
            (measured, self.matrix, self.noise),
        )
        if self.estimator == "l2":
            found = to_frame(
                np.hstack([to_blocks(whole, self.side), measured]) @ self._linear, whole.shape
            )
        elif self.estimator == "best":
            with serial_blas():
                found = predicted_difference(whole, *known, self._padded_statistics, progress)
        else:
            usual = float(np.diag(self.statistics.change).mean() ** 0.5)
            found = penalised_difference(self.estimator, whole, *known, usual, progress)
        return found[: len(reference), : reference.shape[1]].astype(np.float32)

    def first_frame(self, measured: Array, shape: Sequence[int]) -> Array:
        """The linear estimate of a frame from its measurements alone, for when none is whole."""
        across, variance = self.matrix @ self.statistics.scene, max(self.noise, LEAST_NOISE) ** 2
        gain = np.linalg.solve(across @ self.matrix.T + variance * np.eye(len(across)), across)
        return to_frame(measured @ gain, tuple(shape)).astype(np.float32)

    @cached_property
    def _linear(self) -> Array:
        return linear_estimator(self.statistics, self.matrix, self.noise)

    @cached_property
    def _padded_statistics(self) -> Statistics:
        return replace(
            self.statistics, past=[padded(each, self.side) for each in self.statistics.past]
        )
