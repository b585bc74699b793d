"""A picture's noise by brightness, colour and grain size, and fitting that to its cells."""

from dataclasses import dataclass, replace

import numpy as np

from sparsegui.analysis.denoising.bands import GRAINS, PLANES, SHARES
from sparsegui.arrays import Array

KNOTS = 10
KNEE = 0.08  # of the range of brightness: knots lie evenly below this, and in octaves above
BENDING, SLOPING = 60.0, 6.0  # penalties on the curve, beside weights of 1 / variance of a log
MOST_WEIGHT = 20_000  # cells err alike, so that more of them are no surer
SCATTER = 0.1  # the variance of the log of a cell's noise energy, were it known
TINY = 1e-12  # squared levels


@dataclass(frozen=True)
class NoiseProfile:
    """`sigmas` are in grey levels, a row a plane and a column for each `brightness`.

    `spectra` have each plane's energy by band, over that of white noise which is as strong.
    `shares` say how much of the picture is about as bright.
    """

    brightness: Array
    sigmas: Array
    spectra: Array
    shares: Array

    @classmethod
    def white(cls, sigmas: Array) -> "NoiseProfile":
        rows = np.pad(sigmas, (0, PLANES - len(sigmas)))[:, None].repeat(2, axis=1)
        return cls(np.array([0.0, 255]), rows, np.ones((PLANES, len(GRAINS))), np.full(2, 0.5))

    @property
    def overall(self) -> Array:
        """Each plane's standard deviation over the whole picture."""
        return np.sqrt(self.sigmas**2 @ self.shares)

    @property
    def unevenness(self) -> float:
        """The spread of the log of the brightness noise over the picture."""
        return float(np.sqrt(np.cov(np.log(self.sigmas[0] + TINY), aweights=self.shares, ddof=0)))

    def scaled(self, factor: float | Array) -> "NoiseProfile":
        return replace(self, sigmas=self.sigmas * factor)

    def at(self, brightness: Array) -> Array:
        """The planes' standard deviations there, along a last axis."""
        steps = np.linspace(self.brightness[0], self.brightness[-1], 512)
        table = np.column_stack([np.interp(steps, self.brightness, row) for row in self.sigmas])
        places = (brightness - np.float32(steps[0])) / np.float32(steps[1] - steps[0]) + 0.5
        return table.astype(np.float32).take(places.astype(np.int32), axis=0, mode="clip")


@dataclass(frozen=True)
class CellNoise:
    """Cells × planes × bands: the noise's energy, and the spread of the log of that and `floors`.

    Noise far under its floor cannot be seen beside the picture's own detail there.
    """

    brightness: Array
    energies: Array
    floors: Array
    spreads: Array


def fitted_profile(cells: CellNoise, brightest: float) -> NoiseProfile:
    """A smooth curve a plane, by robust least squares on the logs. It goes on to `brightest`."""
    darkest = float(cells.brightness.min())
    span = max(brightest - darkest, float(np.ptp(cells.brightness)), 1e-3)
    knots = np.linspace(np.log(KNEE), np.log(1 + KNEE), KNOTS)
    places = np.log((cells.brightness - darkest) / span + KNEE)
    hats = (1 - np.abs(places[:, None] - knots) / (knots[1] - knots[0])).clip(0)
    parts = (np.moveaxis(each, 1, 0) for each in (cells.energies, cells.floors, cells.spreads))
    variances, spectra = zip(
        *(_fitted_plane(hats, *at) for at in zip(*parts, strict=True)), strict=True
    )
    brightness = darkest + span * (np.exp(knots) - KNEE)
    return NoiseProfile(brightness, np.sqrt(variances), np.array(spectra), hats.mean(axis=0))


def _fitted_plane(
    hats: Array, energies: Array, floors: Array, spreads: Array
) -> tuple[Array, Array]:
    if energies.max() < TINY:
        return np.zeros(KNOTS), np.ones(len(GRAINS))
    energies = energies + 0.1 * floors + TINY
    totals, floor = energies @ SHARES, floors @ SHARES
    doubts = ((energies * spreads) @ SHARES / totals) ** 2 + SCATTER
    logs, slopes = np.log(totals), np.diff(np.eye(KNOTS), axis=0)
    bends = np.diff(slopes, axis=0)
    penalty = BENDING * bends.T @ bends + SLOPING * slopes.T @ slopes
    weights = 1 / doubts**2
    for _ in range(5):
        weights *= min(1, MOST_WEIGHT / weights.sum())
        curve = np.linalg.solve((hats.T * weights) @ hats + penalty, (weights * logs) @ hats)
        misses = logs - hats @ curve
        seen = 1 / (1 + floor * np.exp(misses - logs))
        weights = seen**2 * SCATTER / doubts**2 / (1 + misses**2 / (6 * doubts)) + 1e-9
    # The mean of logs lies under the log of the mean.
    lost = np.average(np.exp(misses.clip(-0.7, 0.7)), weights=weights)
    trusts = weights[:, None] / (spreads**2 + SCATTER)
    spectrum = np.exp(np.average(np.log(energies / totals[:, None]), axis=0, weights=trusts))
    return np.exp(curve) * lost, spectrum / (spectrum @ SHARES)
