"""The table of what is measured of a field. Tables, reports and batches follow from it."""

from collections.abc import Callable
from dataclasses import dataclass

from sparsegui.analysis.metallography.measuring.fields import Measurement
from sparsegui.analysis.metallography.measuring.intercepts import grain_size_number
from sparsegui.arrays import Array
from sparsegui.tables import Column


@dataclass(frozen=True)
class Quantity:
    """With a `summary` title it is also averaged over the fields; a `length`, only over those that
    have one unit. One that is `of_particles` has no value where the phase is grain boundaries.
    """

    column: Column
    of: Callable[[Measurement], float | None]
    summary: str = ""
    length: bool = False
    of_particles: bool = False
    in_report: bool = False
    from_mean_intercept: Callable[[float], float] | None = None  # in place of the fields' mean


def _mean(values: Array) -> float | None:
    return float(values.mean()) if len(values) else None


def _grain_size(field: Measurement) -> float | None:
    mean = field.intercepts.mean
    return grain_size_number(mean) if mean and field.pixel_size else None


QUANTITIES = [
    Quantity(
        Column("Whole particles"),
        lambda at: len(at.particles.areas),
        "whole particles a field",
        of_particles=True,
        in_report=True,
    ),
    Quantity(Column("Cut by the edge"), lambda at: at.particles.cut, of_particles=True),
    Quantity(
        Column("Mean diameter"),
        lambda at: _mean(at.particles.diameters),
        "particle diameter",
        length=True,
        of_particles=True,
        in_report=True,
    ),
    Quantity(
        Column("Mean aspect ratio"),
        lambda at: _mean(at.particles.aspect_ratios),
        "aspect ratio",
        of_particles=True,
    ),
    Quantity(
        Column("Mean roundness"),
        lambda at: _mean(at.particles.roundness),
        "roundness",
        of_particles=True,
    ),
    Quantity(
        Column("Mean intercept"),
        lambda at: at.intercepts.mean,
        "mean intercept",
        length=True,
        in_report=True,
    ),
    Quantity(Column("Intercept across"), lambda at: at.intercepts.mean_along(0)),
    Quantity(Column("Intercept down"), lambda at: at.intercepts.mean_along(1)),
    Quantity(
        Column("Grain size G"),
        _grain_size,
        "grain size G",
        in_report=True,
        from_mean_intercept=grain_size_number,
    ),
    Quantity(Column("Width used, px"), lambda at: at.size[0]),
    Quantity(Column("Height used, px"), lambda at: at.size[1]),
]
