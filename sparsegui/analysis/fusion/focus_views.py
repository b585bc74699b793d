"""The network's verdict on each focus frame, at the working size and in wider views.

The network knows blur of up to 30 pixels. The glow of a wider blur would pass for a bright
subject, so there a view of a quarter of the size has its say.
"""

from collections.abc import Callable

import cv2
import numpy as np

from sparsegui.analysis.fusion.focus_measures import (
    BRIGHTNESS,
    COARSE,
    FLOORS,
    SHARPNESS,
    StackSummary,
)
from sparsegui.analysis.fusion.sources import KEPT_IMAGES
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur, enlarge
from sparsegui.imaging.network import BundledNetwork
from sparsegui.parallel import parallel_map
from sparsegui.spool import Spool

MERIT, NEARNESS, MOVED = 0, 3, 4  # among what the network finds
HOPELESS = -30.0  # a merit
WIDER, LEAST_SIDES = 4, (20, 80)  # a view's pixels in one of the next, and the wider views' sizes
DISC_CELLS = 9  # across, at most
# Each pair is where something begins to count and where it counts fully.
LOST_DETAIL = 0.4, 0.55  # the share of a wide view's coarse detail that blur takes
GLOW, DISC = (2, 6), (50, 90)  # levels between the frames; over those around, for a disc
SOME_DETAIL, OWN_DETAIL = (4, 8), (3, 6)  # times the plainest frame's: the best frame's, and any's
FAINT_SPOT = 2, 3  # the same, for a frame that leads in every measure
FAR_BEHIND = 2, 4  # in merit
_network = BundledNetwork("focus.onnx", step=8)


def view_factors(shape: tuple[int, int], factor: int) -> list[int]:
    wider = {factor * WIDER**number: side for number, side in enumerate(LEAST_SIDES, 1)}
    return [factor, *(each for each, side in wider.items() if min(shape) >= each * side)]


def store_for(count: int) -> Spool | list[Array]:
    return Spool() if count > KEPT_IMAGES else []


class View:
    """The measures of `count` frames at one size."""

    def __init__(self, cells: tuple[int, ...], count: int, wider: "View | None") -> None:
        self.summary, self._measures = StackSummary((4, *cells)), store_for(count)
        self._wider = wider

    def add(self, measures: list[Array]) -> None:
        """A frame's, in this view and in each wider one."""
        self.summary.add(measures[0])
        self._measures.append(measures[0])
        if self._wider:
            self._wider.add(measures[1:])

    def judge(self) -> Callable[[int], Array]:
        comparer, overrule = self.summary.comparer(), self._overruler()

        def judged(index: int) -> Array:
            found = _network(comparer.compared(measures := self._measures[index]))
            overrule(index, measures, found)
            if (absent := np.isnan(measures[0])).any():
                found[:, absent] = np.array([HOPELESS, 0, 0, HOPELESS, HOPELESS])[:, None]
            return found

        return judged

    def _overruler(self) -> Callable[[int, Array, Array], None]:
        """In a glow, the wider view decides unless a frame has detail of its own, like a hair."""
        most, least = self.summary.most, self.summary.least
        if not self._wider or not (wide := self._wider._widely_blurred()).any():
            return lambda *_: None
        glow = enlarge(wide, WIDER, most.shape[1:])
        gap = most[BRIGHTNESS] - least[BRIGHTNESS]
        glow *= _ramp(gap, *GLOW) * (1 - _small_discs(most[BRIGHTNESS], gap))
        plain = np.fmax(least[SHARPNESS], self.summary.noise()) + FLOORS[SHARPNESS]
        bare = 1 - cv2.dilate(_ramp(most[SHARPNESS] / plain, *SOME_DETAIL), np.ones((3, 3)))
        judged = parallel_map(self._wider.judge(), range(len(self._measures)))
        lags = np.array([found[MERIT].copy() for found in judged])
        lags -= lags.max(axis=0)

        def overrule(index: int, measures: Array, found: Array) -> None:
            lag, detail = enlarge(lags[index], WIDER, glow.shape), measures[SHARPNESS] / plain
            rejected = _ramp(-lag, *FAR_BEHIND) * (1 - _ramp(detail, *OWN_DETAIL))
            spot = _ramp(detail, *FAINT_SPOT) * (measures >= most).all(axis=0)
            doubt = glow * np.maximum(bare, rejected) * (1 - spot)
            found[:MOVED] *= 1 - doubt
            found[[MERIT, NEARNESS]] += doubt * lag * (1 + rejected)

        return overrule

    def _widely_blurred(self) -> Array:
        least, most = (
            blur(np.nan_to_num(each[COARSE]), 2) + FLOORS[COARSE]
            for each in (self.summary.least, self.summary.most)
        )
        return _ramp(1 - least / most, *LOST_DETAIL)


def _small_discs(brightest: Array, gap: Array) -> Array:
    """Where a glint blurs into one. It is the wider view that takes those for sharp spots."""
    widest = np.ones((DISC_CELLS, DISC_CELLS))
    rise = cv2.morphologyEx(np.nan_to_num(brightest), cv2.MORPH_TOPHAT, widest)
    return cv2.dilate(_ramp(np.minimum(rise, gap), *DISC), np.ones((5, 5)))


def _ramp(values: Array, start: float, end: float) -> Array:
    return np.asarray((np.nan_to_num(values) - start) / (end - start)).clip(0, 1)
