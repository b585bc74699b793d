"""Between a thermal camera's counts and temperatures."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sparsegui.arrays import Array

CELSIUS = "°C"
FREEZING = 273.15  # kelvin
HOTTEST = 5000  # kelvin: beyond any camera's range


@dataclass(frozen=True)
class Planck:
    """A camera's response to a black body: counts = R1 / (R2 (exp(B / T) − F)) − O."""

    r1: float
    r2: float
    b: float
    f: float
    offset: float

    def counts(self, celsius: Any) -> Any:
        with np.errstate(all="ignore"):
            growth = np.exp(self.b / (np.asarray(celsius, float) + FREEZING))
            return self.r1 / (self.r2 * (growth - self.f)) - self.offset

    def celsius(self, counts: Array) -> Array:
        """NaN where no temperature would give such counts."""
        with np.errstate(all="ignore"):
            signal = counts + self.offset
            kelvin = (self.b / np.log(self.r1 / (self.r2 * signal) + self.f)).astype(np.float32)
        possible = (signal > 0) & (kelvin > 1) & (kelvin < HOTTEST)
        return np.where(possible, kelvin - FREEZING, np.nan)

    def behind(self, counts: Array, passed: float, celsius: float) -> Array:
        """Less what a layer at this temperature adds, of which the share `passed` gets through."""
        with np.errstate(all="ignore"):
            return (counts - (1 - passed) * self.counts(celsius)) / passed


@dataclass(frozen=True, eq=False)
class Radiometry:
    """`radiance` is what leaves the surface, in counts: its own glow and what it reflects.

    The surroundings that it mirrors are at the `reflected` temperature, in °C.
    """

    radiance: Array
    planck: Planck
    emissivity: float
    reflected: float

    def temperatures(self) -> Array:
        return self.planck.celsius(
            self.planck.behind(self.radiance, self.emissivity, self.reflected)
        )

    def of_surface(self, emissivity: float | None, reflected: float | None) -> "Radiometry":
        """None keeps the file's."""
        return replace(
            self,
            emissivity=self.emissivity if emissivity is None else emissivity,
            reflected=self.reflected if reflected is None else reflected,
        )
