"""The table of what is measured of a field. Tables, reports and batches follow from it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Literal

from sparsegui.analysis.metallography.measuring.fields import Measurement
from sparsegui.analysis.metallography.measuring.intercepts import grain_size_number
from sparsegui.tables import Column


@dataclass(frozen=True)
class Quantity:
    """With a `summary` title it is also averaged over the fields.

    A `length` is averaged only over fields of one unit, one of `particles` has no value where the
    phase is grain boundaries, and a `report` has room for only some.
    """

    key: str
    of: Callable[[Measurement], float | None]
    summary: str = ""
    traits: Collection[Literal["length", "particles", "report"]] = ()
    title: str = ""
    from_mean_intercept: Callable[[float], float] | None = None  # in place of the fields' mean

    @property
    def column(self) -> Column:
        return Column(self.key, self.title)


def _mean(figure: str) -> Callable[[Measurement], float | None]:
    return lambda at: float(each.mean()) if len(each := getattr(at.particles, figure)) else None


def _grain_size(field: Measurement) -> float | None:
    mean = field.intercepts.mean
    return grain_size_number(mean) if mean and field.pixel_size else None


QUANTITIES = [
    Quantity(
        "Whole particles",
        lambda at: len(at.particles.areas),
        "whole particles a field",
        ["particles", "report"],
    ),
    Quantity("Cut by the edge", lambda at: at.particles.cut, traits=["particles"]),
    Quantity(
        "Mean diameter", _mean("diameters"), "particle diameter", ["particles", "length", "report"]
    ),
    Quantity("Mean aspect ratio", _mean("aspect_ratios"), "aspect ratio", ["particles"]),
    Quantity("Mean roundness", _mean("roundness"), "roundness", ["particles"]),
    Quantity(
        "Mean intercept", lambda at: at.intercepts.mean, "mean intercept", ["length", "report"]
    ),
    Quantity("Intercept across", lambda at: at.intercepts.mean_along(0)),
    Quantity("Intercept down", lambda at: at.intercepts.mean_along(1)),
    Quantity(
        "Grain size G",
        _grain_size,
        "grain size G",
        ["report"],
        from_mean_intercept=grain_size_number,
    ),
    Quantity("Width used, px", lambda at: at.size[0]),
    Quantity("Height used, px", lambda at: at.size[1]),
]
