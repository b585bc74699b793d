"""Putting each micrograph's grey levels on the scale that a model was trained on.

Standardising every picture undoes a change of exposure, but mistakes a change in the phases'
shares for one. So the scale is chosen under which the histogram is best explained as a mixture of
the model's phases, in any shares.
"""

from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.metallography.mapping.texture import crisp
from sparsegui.arrays import Array

TAILS = 0.03  # of the pixels at each end, which dirt and pores may take up
QUANTILES = (np.arange(200) + 0.5) / 200
STRAYS = 0.02  # the share of pixels that may belong to no known phase
# In log likelihood a pixel: what an exposure other than the two obvious ones must gain on them.
SEARCH_PENALTY = 0.5
LEAST_CHANCE = 0.01
SLACK = 0.1  # added to a phase's spread, in SDs of the picture
USUAL, MOST_EXCESS = 2.0, 4.0  # in such spreads
NARROWEST = 0.03  # a phase's spread, in SDs of the picture


@dataclass(frozen=True)
class Exposure:
    """The grey level that counts as 0, and the step that counts as 1."""

    centre: float
    spread: float

    def apply(self, levels: Array) -> Array:
        return (levels - np.float32(self.centre)) / np.float32(self.spread)

    def scaled(self, factor: float) -> "Exposure":
        return Exposure(self.centre * factor, self.spread * factor)

    def factor_to(self, other: "Exposure", depths: float) -> float:
        """The ratio of two pictures' `depths`, unless one only looks shallower for being dark."""
        return min(1, depths, key=lambda at: abs(np.log(other.spread / (self.spread * at))))


@dataclass(frozen=True)
class Brightness:
    """Each phase's mean and SD of `crisp` levels, and the training images' exposure and `white`."""

    means: Array
    spreads: Array
    exposure: Exposure
    white: float = 1

    def weigh(self, probabilities: Array, levels: Array) -> Array:
        """All but rule a phase out where the `crisp` level is far from its own.

        A few strokes show too few surroundings for the atoms to be trusted against brightness.
        """
        weighed = probabilities + np.float32(LEAST_CHANCE)
        for plane, mean, spread in zip(weighed, self.means, self.spreads, strict=True):
            distance = np.abs(levels - np.float32(mean)) / np.float32(spread + SLACK)
            plane *= np.exp(-0.5 * (distance - USUAL).clip(0, MOST_EXCESS) ** 2)
        return weighed / weighed.sum(axis=0)


def own_exposure(levels: Array, present: Array | None) -> Exposure:
    sample = _sample(levels, present)
    clipped = sample.clip(*np.quantile(sample, [TAILS, 1 - TAILS]))
    return Exposure(float(clipped.mean()), max(float(clipped.std()), float(sample.std()) / 2, 1e-9))


def fit_exposure(
    levels: Array, present: Array | None, known: Brightness, white: float = 1
) -> Exposure:
    own = own_exposure(levels, present)
    trained = known.exposure.scaled(known.exposure.factor_to(own, white / known.white))
    histogram = np.quantile(_sample(crisp(levels), present), QUANTILES)
    candidates = [own, trained] + [
        Exposure(own.centre + shift * spread, spread)
        for spread in trained.spread * np.geomspace(0.6, 1.67, 13)
        for shift in np.linspace(-2, 2, 41)
    ]
    centres, spreads = np.array([[each.centre, each.spread] for each in candidates]).T
    scores = _likelihood((histogram - centres[:, None]) / spreads[:, None], known) - np.log(spreads)
    scores[2:] -= SEARCH_PENALTY
    return candidates[int(scores.argmax())]


def _likelihood(values: Array, known: Brightness) -> Array:
    """Of each row of values, with the phases' shares fitted by expectation–maximisation."""
    spreads = np.maximum(known.spreads, NARROWEST)[:, None, None]
    distances = np.minimum(((values - known.means[:, None, None]) / spreads) ** 2, 60)
    densities = (np.exp(-distances / 2) / spreads + STRAYS).astype(np.float32)
    shares = np.full((len(densities), len(values), 1), 1 / len(densities), np.float32)
    for _ in range(4):
        parts = shares * densities
        mixture = parts.sum(axis=0)
        shares = (parts / mixture).mean(axis=2, keepdims=True)
    return np.log(mixture).mean(axis=1)


def shared_exposures(
    own: list[Exposure], levels: list[Array], phases: Array, factors: list[float]
) -> list[Exposure]:
    """For training images: each its own, or one for all, whichever keeps the phases steadier.

    `factors` take the first image's levels to the depth of each.
    """

    def unexplained(exposures: list[Exposure]) -> float:
        values = np.concatenate([e.apply(each) for e, each in zip(exposures, levels, strict=True)])
        means = np.bincount(phases, values) / np.bincount(phases).clip(1)
        return float((values - means[phases]).var() / (values.var() + 1e-12))

    return min([own, [*map(mean_exposure(own, factors).scaled, factors)]], key=unexplained)


def mean_exposure(exposures: list[Exposure], factors: list[float]) -> Exposure:
    exposures = [each.scaled(1 / at) for each, at in zip(exposures, factors, strict=True)]
    return Exposure(*np.mean([[each.centre, each.spread] for each in exposures], axis=0).tolist())


def _sample(levels: Array, present: Array | None) -> Array:
    """What was filled in where a picture has no pixels is of no phase."""
    values = levels[present] if present is not None and present.any() else levels.ravel()
    return values[:: values.size // 100_000 | 1]
