"""What can be measured of a field. Tables, reports, limits and batches follow from it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from sparsegui.arrays import Array
from sparsegui.tables import Column

G_A_DECADE_OF_INTERCEPT, G_A_DECADE_OF_COUNT = -6.6439, 3.321928


@dataclass(frozen=True)
class Estimate:
    """`interval` is half the 95% interval, t·s/√n. One field gives no interval."""

    mean: float
    fields: int
    deviation: float | None = None
    interval: float | None = None
    relative_accuracy: float | None = None


@dataclass(frozen=True)
class Quantity:
    """Scripts and limits know it by `key`. With a `summary` title it is pooled over the fields.

    A `length` is in µm or pixels. A report's table of fields has room only for the `main` ones. It
    is printed with at most so many `decimals`, or else to three digits. A logarithm, such as G,
    changes by `a_decade` when what it stands for grows tenfold. A `rare` one is printed only if it
    does not round to 0.
    """

    key: str
    title: str = ""
    summary: str = ""
    length: bool = False
    main: bool = False
    decimals: int | None = None
    pooling: Callable[[Sequence[float]], float] | None = None  # in place of a mean with an interval
    a_decade: float | None = None
    rare: bool = False

    @property
    def column(self) -> Column:
        return Column(self.key, self.title)

    def pooled(self, values: Sequence[float]) -> Estimate:
        if self.pooling:
            return Estimate(self.pooling(values), len(values))
        if self.a_decade is None:
            return estimate(values)
        plain = estimate([10 ** (each / self.a_decade) for each in values])
        slope = abs(self.a_decade) / math.log(10) / plain.mean
        return replace(
            plain,
            mean=self.a_decade * math.log10(plain.mean),
            deviation=plain.deviation and plain.deviation * slope,
            interval=plain.interval and plain.interval * slope,
        )


THRESHOLD = Quantity("threshold", "Threshold", main=True, decimals=0)
UNIT = Quantity("Unit", main=True)
"""That of the field's lengths."""


def estimate(values: Sequence[float]) -> Estimate:
    mean, count = float(np.mean(values)), len(values)
    if count == 1:
        return Estimate(mean, 1)
    deviation = float(np.std(values, ddof=1))
    interval = float(stdtrit(count - 1, 0.975) * deviation / count**0.5)
    return Estimate(mean, count, deviation, interval, interval / mean if mean else None)


def averaged(key: str, title: str, length: bool = False, main: bool = False) -> Quantity:
    """A quantity that has the same title in the summary as in the table of fields."""
    return Quantity(key, title, title, length, main)


def percentage(key: str, title: str, main: bool = True) -> Quantity:
    return Quantity(key, f"{title} %", f"{title} %", main=main, decimals=1)


def grain_size(key: str, title: str, a_decade: float, main: bool = False) -> Quantity:
    return Quantity(key, title, title, main=main, decimals=1, a_decade=a_decade)


def mean_of(values: Array) -> float | None:
    return float(values.mean()) if len(values) else None
