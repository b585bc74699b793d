"""The network's verdict on each focus frame, at the working size and in wider views.

The network knows blur of up to 30 pixels. The glow of a wider blur would pass for a bright
subject, so there a view of a quarter of the size has its say.
"""

from collections.abc import Callable, Sequence
from functools import partial

import cv2
import numpy as np

from sparsegui.analysis.fusion.activity import CELL
from sparsegui.analysis.fusion.coders import PatchCoder
from sparsegui.analysis.fusion.focus_measures import (
    BRIGHTNESS,
    COARSE,
    FLOORS,
    SHARPNESS,
    StackSummary,
    coarse_measures,
    measure,
)
from sparsegui.analysis.fusion.sources import KEPT_IMAGES
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur, enlarge, fill_holes, shrink
from sparsegui.imaging.network import BundledNetwork
from sparsegui.parallel import parallel_map
from sparsegui.progress import Pause
from sparsegui.spool import Spool

MERIT, NEARNESS, MOVED = 0, 3, 4  # among what the network finds
HOPELESS = -30.0  # a merit
LEAST_SIDES = 20, 80  # the wider views' pixels
DISC_CELLS = 9  # across, at most
# Each pair is where something begins to count and where it counts fully.
LOST_DETAIL = 0.4, 0.55  # the share of a wide view's coarse detail that blur takes
GLOW, DISC = (2, 6), (50, 90)  # levels between the frames; over those around, for a disc
SOME_DETAIL, OWN_DETAIL = (4, 8), (3, 6)  # times the plainest frame's: the best frame's, and any's
FAINT_SPOT = 2, 3  # the same, for a frame that leads in every measure
FAR_BEHIND = 2, 4  # in merit
_network = BundledNetwork("focus.onnx", step=8)


def store_for(count: int) -> Spool | list[Array]:
    return Spool() if count > KEPT_IMAGES else []


class View:
    """The measures of `count` frames at one size. Their brightness is the next view's picture."""

    def __init__(
        self,
        cells: tuple[int, ...],
        count: int,
        coder: PatchCoder,
        least_sides: Sequence[int] = LEAST_SIDES,
    ) -> None:
        self.summary, self._measures = StackSummary((4, *cells)), store_for(count)
        self._coder, self._least_sides = coder, least_sides

    def add(self, measures: Array) -> None:
        self.summary.add(measures)
        self._measures.append(measures)

    def judge(self, pause: Pause) -> Callable[[int], Array]:
        comparer, overrule = self.summary.comparer(), self._overruler(pause)

        def judged(index: int) -> Array:
            found = _network(comparer.compared(measures := self._measures[index]))
            overrule(index, measures, found)
            if (absent := np.isnan(measures[0])).any():
                found[:, absent] = np.array([HOPELESS, 0, 0, HOPELESS, HOPELESS])[:, None]
            return found

        return judged

    def _overruler(self, pause: Pause) -> Callable[[int, Array, Array], None]:
        """In a glow, the wider view decides unless a frame has detail of its own, like a hair."""
        most, least = self.summary.most, self.summary.least
        large = self._least_sides and min(most.shape[1:]) >= self._least_sides[0]
        if not large or not (wide := self._widely_blurred(pause)).any():
            return lambda *_: None
        glow = enlarge(wide, CELL, most.shape[1:])
        gap = most[BRIGHTNESS] - least[BRIGHTNESS]
        glow *= _ramp(gap, *GLOW) * (1 - _small_discs(most[BRIGHTNESS], gap))
        plain = np.fmax(least[SHARPNESS], self.summary.noise()) + FLOORS[SHARPNESS]
        bare = 1 - cv2.dilate(_ramp(most[SHARPNESS] / plain, *SOME_DETAIL), np.ones((3, 3)))
        lags = self._wider_merits(wide.shape, pause)
        lags -= lags.max(axis=0)

        def overrule(index: int, measures: Array, found: Array) -> None:
            lag, detail = enlarge(lags[index], CELL, glow.shape), measures[SHARPNESS] / plain
            rejected = _ramp(-lag, *FAR_BEHIND) * (1 - _ramp(detail, *OWN_DETAIL))
            spot = _ramp(detail, *FAINT_SPOT) * (measures >= most).all(axis=0)
            doubt = glow * np.maximum(bare, rejected) * (1 - spot)
            found[:MOVED] *= 1 - doubt
            found[[MERIT, NEARNESS]] += doubt * lag * (1 + rejected)

        return overrule

    def _wider_merits(self, cells: tuple[int, ...], pause: Pause) -> Array:
        wider = View(cells, len(self._measures), self._coder, self._least_sides[1:])
        measuring = partial(self._from_afar, partial(measure, coder=self._coder))
        for measures in parallel_map(measuring, range(len(self._measures))):
            pause()
            wider.add(measures)
        merits = []
        for found in parallel_map(wider.judge(pause), range(len(self._measures))):
            pause()
            merits.append(found[MERIT].copy())
        return np.array(merits)

    def _widely_blurred(self, pause: Pause) -> Array:
        """In the wider view's cells. Its other measures are seldom needed."""
        least = most = np.array(np.nan, np.float32)
        for index in range(len(self._measures)):
            pause()
            coarse = self._from_afar(lambda grey: coarse_measures(grey)[0], index)
            least, most = np.fmin(least, coarse), np.fmax(most, coarse)
        least, most = (blur(np.nan_to_num(each), 2) + FLOORS[COARSE] for each in (least, most))
        return _ramp(1 - least / most, *LOST_DETAIL)

    def _from_afar(self, measuring: Callable[[Array], Array], index: int) -> Array:
        grey = self._measures[index][BRIGHTNESS]
        if not (absent := np.isnan(grey)).any():
            return measuring(grey)
        found = measuring(fill_holes(grey, ~absent))
        found[..., shrink(absent.astype(np.float32), CELL) > 0.5] = np.nan
        return found


def _small_discs(brightest: Array, gap: Array) -> Array:
    """Where a glint blurs into one. It is the wider view that takes those for sharp spots."""
    widest = np.ones((DISC_CELLS, DISC_CELLS))
    rise = cv2.morphologyEx(np.nan_to_num(brightest), cv2.MORPH_TOPHAT, widest)
    _, spots, boxes, _ = cv2.connectedComponentsWithStats((rise > DISC[0]).view(np.uint8))
    short = boxes[:, cv2.CC_STAT_WIDTH : cv2.CC_STAT_AREA].max(axis=1) <= 2 * DISC_CELLS  # no wire
    return cv2.dilate(_ramp(np.minimum(rise, gap), *DISC) * short[spots], np.ones((5, 5)))


def _ramp(values: Array, start: float, end: float) -> Array:
    return np.asarray((np.nan_to_num(values) - start) / (end - start)).clip(0, 1)
