"""Where one sensor's picture lies on another's, and how sure that is."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from itertools import product

import numpy as np

from sparsegui.analysis.fusion.alignment.information import most_informative
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.arrays import Array
from sparsegui.imaging.alignment.edges import Fit, Picture, distance, echo, refined, rough_fits
from sparsegui.imaging.alignment.geometry import zoom
from sparsegui.imaging.filters import shrink

WORKING_SIDE, MIDDLE_SIDE, FINE_SIDE = 720, 200, 360
TURNS, SCALE_STEP = np.radians(np.arange(-15, 16, 3)), 1.05
# The sides at which these steps of scale are tried, in turn, until a fit is beyond doubt.
ROUNDS = (128, range(-5, 6)), (128, range(-19, -5)), (160, range(6, 20))
CANDIDATES, FINALISTS = 8, 3
APART = 0.025  # of the longer side: fits nearer than this are one
# Strengths, set on every other public pair and on 28 unrelated ones.
BEYOND_CHANCE, BEYOND_DOUBT = 6.2, 7.5
CLEAR_LEAD = 1.2  # over the best rival, as a ratio
LOUD_ECHO = 0.75


class Search:
    """Of the source `index` on the `reference`. Its fits are in the sources' own pixels."""

    def __init__(self, sources: Sources, reference: int, index: int, usual: Array) -> None:
        factors = [-(-max(sources.facts[at].shape) // WORKING_SIDE) for at in (reference, index)]
        self._fixed, self._moving = map(_picture, [sources] * 2, (reference, index), factors)
        self._before, self._after = zoom(factors[0]), zoom(factors[1])
        self._usual = np.linalg.inv(self._after) @ usual @ self._before
        self._searched: list[Fit] = []

    @property
    def nearby(self) -> Fit:
        """The best close to the usual place. Its `unmoved` is a share of its strength."""
        return self._whole(self._nearby)

    def anywhere(self, pause: Callable[[], None]) -> Fit | None:
        """The best of all, if it is beyond chance and has no close rival."""
        fits = self._searched or [self._nearby]
        for side, steps in ROUNDS if not self._searched else ():
            if fits[0].strength < BEYOND_DOUBT or len(fits) == 1:
                changes = [*product(SCALE_STEP ** np.array(steps), TURNS)]
                rough = rough_fits(self._fixed, self._moving, self._usual, side, changes, pause)
                found = self._refined(self._distinct(rough, CANDIDATES), MIDDLE_SIDE)
                fits = _strongest([*fits, *self._refined(found[:FINALISTS], FINE_SIDE)])
        self._searched, (best, *rivals) = fits, self._distinct(fits, 2)
        clear = all(best.strength > CLEAR_LEAD * each.strength for each in rivals)
        return self._whole(best) if clear and best.strength >= BEYOND_CHANCE else None

    def repeats(self, fit: Fit) -> bool:
        """Whether the scene would fit about as well a step further on."""
        transform = np.linalg.inv(self._after) @ fit.transform @ self._before
        return echo(self._fixed, self._moving, transform, MIDDLE_SIDE) > LOUD_ECHO

    def by_information(self, pause: Callable[[], None]) -> Fit | None:
        """For scans. A PET has few edges, and bone's do not lie on those of soft tissue."""
        self.anywhere(pause)
        starts = [self._usual, *(at.transform for at in self._distinct(self._searched, FINALISTS))]
        found = most_informative(self._fixed.grey, self._moving.grey, starts, pause)
        if found is None:
            return None
        (check,) = self._refined([Fit(found, 0)], FINE_SIDE)
        return self._whole(Fit(found, check.strength, 0))

    @cached_property
    def _nearby(self) -> Fit:
        (first,) = self._refined([Fit(self._usual, 0)], MIDDLE_SIDE)
        return replace(
            self._refined([first], FINE_SIDE)[0], unmoved=first.unmoved / max(first.strength, 1)
        )

    def _refined(self, fits: list[Fit], side: int) -> list[Fit]:
        return _strongest(refined(self._fixed, self._moving, at.transform, side) for at in fits)

    def _distinct(self, fits: list[Fit], count: int) -> list[Fit]:
        kept, (height, width) = list[Fit](), self._fixed.grey.shape
        for fit in fits:
            gaps = (distance(fit.transform, at.transform, (height, width)) for at in kept)
            if all(gap > APART * max(height, width) for gap in gaps):
                kept.append(fit)
            if len(kept) == count:
                break
        return kept

    def _whole(self, fit: Fit) -> Fit:
        transform = self._after @ fit.transform @ np.linalg.inv(self._before)
        return replace(fit, transform=transform, spread=fit.spread * self._before[0, 0])


def _strongest(fits: Iterable[Fit]) -> list[Fit]:
    return sorted(fits, key=lambda fit: -fit.strength)


def _picture(sources: Sources, index: int, factor: int) -> Picture:
    opacity = sources[index].opacity if sources.facts[index].transparent else None
    return Picture(
        sources.grey(index, factor), None if opacity is None else shrink(opacity, factor)
    )
