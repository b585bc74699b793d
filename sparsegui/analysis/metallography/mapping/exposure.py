"""Putting each micrograph's grey levels on the scale that a model was trained on.

Standardising every picture undoes a change of exposure, but mistakes a change in the phases'
shares for one. So the scale is chosen under which the histogram is best explained as a mixture of
the model's phases, in any shares.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sparsegui.arrays import Array

TAILS = 0.03  # of the pixels at each end, which dirt and pores may take up
QUANTILES = (np.arange(200) + 0.5) / 200
STRAYS = 0.02  # the share of pixels that may belong to no known phase
# In log likelihood a pixel: what an exposure other than the obvious ones must gain on them.
SEARCH_PENALTY = 0.5
LEAST_CHANCE = 0.01
SLACK = 0.1  # added to a phase's spread, in SDs of the picture
USUAL, MOST_EXCESS = 2.0, 4.0  # in such spreads
DISTINCT = 4.0  # times the sum of two phases' spreads
FREE_STRETCH = 2.0  # of the contrast, beyond what a change of the light's strength explains
STRETCH_PENALTY = 1.5  # in log likelihood a pixel, for each factor of e beyond that
TWO_TONES = 2.5  # times the sum of their spreads; the halves of one even range have 1.7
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
    """Each phase's mean and SD of `crisp` levels, and the training images' exposure and `white`.

    `tones` are means and SDs too, but a phase may have two, such as the mount and the metal on
    either side of a coating. The first release's models were not `ready_for_one_phase`: in such a
    field, they may take faint marks for the other phases.
    """

    means: Array
    spreads: Array
    tones: Array
    exposure: Exposure
    white: float = 1
    ready_for_one_phase: bool = True

    def weigh(self, probabilities: Array, levels: Array, tolerances: Sequence[float]) -> Array:
        """All but rule a phase out where the `crisp` level is many `tolerances` from its own.

        A phase whose tolerance is 0 is let be.
        """
        if not any(tolerances):
            return probabilities
        weighed = probabilities + np.float32(LEAST_CHANCE)
        for plane, mean, tolerance in zip(weighed, self.means, tolerances, strict=True):
            if tolerance:
                distance = np.abs(levels - np.float32(mean)) / np.float32(tolerance)
                plane *= np.exp(-0.5 * (distance - USUAL).clip(0, MOST_EXCESS) ** 2)
        return weighed / weighed.sum(axis=0)

    @property
    def tolerances(self) -> tuple[float, ...]:
        return tuple((self.spreads + SLACK).tolist())

    def stroke_tolerances(self, apart: Array, lines: Array) -> tuple[float, ...]:
        """Phase a stands `apart` from b at [a, b]. The phases `lines` were traced along lines.

        If each phase has a grey of its own, borders lie halfway. Otherwise a phase is held to its
        grey if it lies between a darker and a brighter one, whose common rim would pass for it;
        or if it is the ground of lines, whose strokes showed no wide part of them.
        """
        gaps, own = self.means[:, None] - self.means, np.array(self.tolerances)
        sizes = np.abs(gaps) + np.diag(np.full(len(gaps), np.inf))
        if (sizes > DISTINCT * (self.spreads[:, None] + self.spreads)).all():
            return tuple(np.maximum(sizes.min(axis=1) / (2 * DISTINCT), own).tolist())
        held = (apart & (gaps > 0)).any(axis=1) & (apart & (gaps < 0)).any(axis=1)
        steps = (self.means[:, None] - self.tones[:, 0]) / (own[:, None] + self.tones[:, 1])
        held |= (steps.min(axis=1) < -DISTINCT) & (steps.max(axis=1) > DISTINCT)
        held |= apart[:, lines].any(axis=1)
        held[lines] = False
        return tuple((held * own).tolist())


@dataclass(frozen=True)
class LevelHistogram:
    """A picture's `own` exposure, and the QUANTILES of its `crisp` levels."""

    own: Exposure
    quantiles: Array


def histogram_of(levels: Array, crisp: Array, present: Array | None) -> LevelHistogram:
    sample = _sample(levels, present)
    clipped = sample.clip(*np.quantile(sample, [TAILS, 1 - TAILS]))
    own = Exposure(float(clipped.mean()), max(float(clipped.std()), float(sample.std()) / 2, 1e-9))
    return LevelHistogram(own, np.quantile(_sample(crisp, present), QUANTILES))


def tones_of(levels: Array) -> list[tuple[float, float]]:
    """The tones among one phase's levels."""
    lighter = levels > levels.mean()
    parts = [levels[~lighter], levels[lighter]] if 0 < lighter.mean() < 1 else [levels]
    apart = parts[-1].mean() - parts[0].mean() > TWO_TONES * sum(each.std() for each in parts)
    return [(each.mean(), each.std()) for each in (parts if apart else [levels])]


def fit_exposure(histogram: LevelHistogram, known: Brightness, white: float = 1) -> Exposure:
    own = histogram.own
    trained = known.exposure.scaled(known.exposure.factor_to(own, white / known.white))
    obvious = [own, trained, *([known.exposure] if known.ready_for_one_phase else [])]
    candidates = obvious + [
        Exposure(own.centre + shift * spread, spread)
        for spread in trained.spread * np.geomspace(0.6, 1.67, 13)
        for shift in np.linspace(-2, 2, 41)
    ]
    centres, spreads = np.array([[each.centre, each.spread] for each in candidates]).T
    values = (histogram.quantiles - centres[:, None]) / spreads[:, None]
    scores = _likelihood(values, known) - np.log(spreads)
    if known.ready_for_one_phase and _stretch(own, trained) > np.log(FREE_STRETCH):
        stretches = np.array([_stretch(each, trained) for each in candidates])
        stretches[0] -= np.log(FREE_STRETCH)
        scores -= STRETCH_PENALTY * stretches
    scores[len(obvious) :] -= SEARCH_PENALTY
    return candidates[int(scores.argmax())]


def _stretch(own: Exposure, trained: Exposure) -> float:
    """How much less contrast than is usual a picture has, as a logarithm."""
    dimming = min(1, own.centre / trained.centre) if min(own.centre, trained.centre) > 0 else 1
    return max(0, float(np.log(trained.spread * dimming / own.spread)))


def _likelihood(values: Array, known: Brightness) -> Array:
    """Of each row of values, with the phases' shares fitted by expectation–maximisation."""
    spreads = np.maximum(known.tones[:, 1], NARROWEST)[:, None, None]
    distances = np.minimum(((values - known.tones[:, 0, None, None]) / spreads) ** 2, 60)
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
    """The exposures to train with.

    For training images: each its own, or one for all, whichever keeps the phases steadier.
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
