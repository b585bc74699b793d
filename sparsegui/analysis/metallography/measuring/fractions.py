"""Area fractions, and the sampling error of a mean over fields."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from sparsegui.arrays import Array
from sparsegui.imaging.image import UNLABELLED


@dataclass(frozen=True)
class Estimate:
    """`interval` is half the 95% interval, t·s/√n. One field gives no interval."""

    mean: float
    fields: int
    deviation: float | None = None
    interval: float | None = None

    @property
    def relative_accuracy(self) -> float | None:
        return self.interval / self.mean if self.interval is not None and self.mean else None


def phase_areas(labels: Array, count: int) -> Array:
    """In pixels."""
    return np.array([np.count_nonzero(labels == phase) for phase in range(min(count, UNLABELLED))])


def estimate(values: Sequence[float]) -> Estimate:
    mean, count = float(np.mean(values)), len(values)
    if count == 1:
        return Estimate(mean, 1)
    deviation = float(np.std(values, ddof=1))
    return Estimate(
        mean, count, deviation, float(stdtrit(count - 1, 0.975) * deviation / count**0.5)
    )
