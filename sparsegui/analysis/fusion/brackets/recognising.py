"""Telling a bracket from focus frames whose exposure merely wandered."""

import numpy as np

from sparsegui.analysis.fusion.alignment.links import ONE_SCENE
from sparsegui.analysis.fusion.brackets.order import dark_to_bright, shared_thumbnail
from sparsegui.analysis.fusion.clues import Clues
from sparsegui.analysis.fusion.exposure import GAMMA
from sparsegui.analysis.fusion.kinship import is_blank
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.arrays import Array
from sparsegui.imaging.alignment.likeness import mostly_black
from sparsegui.imaging.filters import blur, shrink
from sparsegui.imaging.tones import equalised

FEWEST_STOPS, ONE_EXPOSURE, NOISIER = 0.5, 0.15, 1
# Beyond these, no difference in focus matters. By their pixels the benchmark's brackets span 3.5
# stops or more, and its focus stacks at most 0.7.
SURE_STOPS, SURE_STATED_STOPS = 3, 1.9
LONGEST_USUAL = 9  # frames; a longer series is more often a stack that fades
WORKING_SIDE, CELLS = 1024, 12
OTHER_FOCUS = 2.5  # a ratio of fine detail's energy
OTHER_FOCUS_SHARE = 0.2  # of the cells that have detail


def is_bracket(clues: Clues) -> bool:
    """Whether a rising tone curve, and no change of focus, is how the sources differ."""
    sources = clues.sources
    if any(each.on_stage or each.dyes or each.modality for each in clues.stated):
        return False
    stated = stated_stops(sources)
    by_camera = (stated or 0) >= SURE_STATED_STOPS
    # A blank frame is a failed shot, unless the camera says that it was meant.
    order = [at for at in dark_to_bright(sources) if by_camera or not is_blank(sources, at)]
    if len(order) < 2:
        return False
    darkest, brightest = (shared_thumbnail(sources, order[at]) for at in (0, -1))
    stops = _stops_between(darkest, brightest)
    lights = _lights(sources, order)
    if min(stops, 2 * np.ptp(lights)) < FEWEST_STOPS or not _one_scene(clues, by_camera):
        return False
    one_size = len({facts.shape for facts in sources.facts}) == 1
    usual = np.sort(np.compress(np.abs(lights - np.median(lights)) < ONE_EXPOSURE, order)).tolist()
    # A flash that was weak once makes no bracket of a stack.
    if (
        one_size
        and 2 * len(usual) > len(order) > 2
        and _differ_in_focus(sources, usual[0], usual[-1])
    ):
        return False
    sure = SURE_STOPS if len(sources) <= LONGEST_USUAL else 2 * SURE_STOPS
    if by_camera or (
        min(stops, 2 * np.ptp(lights)) >= sure and not mostly_black(brightest)
    ):  # fluorescence fades too
        return True
    middle = order[len(order) // 2]
    return one_size and not any(
        _differ_in_focus(sources, middle, end) for end in (order[0], order[-1]) if end != middle
    )


def stated_stops(sources: Sources) -> float | None:
    """From the least exposure to the most, if every file tells its own."""
    stops = [sources.stated(index).stops for index in range(len(sources))]
    return None if None in stops else float(np.ptp(np.array(stops, float)))


def _one_scene(clues: Clues, by_camera: bool) -> bool:
    """Something large may have moved in a pair, if it cannot be a photograph and its infrared."""
    if len(clues.sources) == 2 and (by_camera or all(at.colourful for at in clues.sources.facts)):
        return clues.likeness >= ONE_SCENE
    return not clues.strangers


def _lights(sources: Sources, indices: list[int]) -> Array:
    """In stops. Clipping narrows their range, but unlike the levels' ranks, blur leaves it."""
    found = [sources.facts[at].light / sources.shared_levels(at).span for at in indices]
    return np.asarray(GAMMA * np.log2(np.add(found, 1e-3)))


def _stops_between(darker: Array, brighter: Array) -> float:
    """Roughly, from levels of equal rank that neither has clipped."""
    ranks = np.linspace(0.02, 0.98, 49)
    low, high = (np.sort(at, None)[(ranks * at.size).astype(int)] for at in (darker, brighter))
    usable = (low > 3) & (high < 250)
    if usable.sum() < 3:
        return float(GAMMA * np.log2((brighter.mean() + 1) / (darker.mean() + 1)))
    return float(GAMMA * np.log2(np.median(high[usable] / low[usable]) + 1e-9))


def _differ_in_focus(sources: Sources, first: int, second: int) -> bool:
    factor = -(-max(sources.facts[first].shape) // WORKING_SIDE)
    pair = equalised(*(sources.grey(index, factor, shared=True) for index in (first, second)))
    cell = max(4, max(pair[0].shape) // CELLS)
    one, other = (shrink((grey - blur(grey, 1)) ** 2, cell) + 1 for grey in pair)
    more, less = np.maximum(one, other), np.minimum(one, other)
    enough, (light, other_light) = (
        OTHER_FOCUS_SHARE * np.sum(more > OTHER_FOCUS),
        _lights(sources, [first, second]),
    )
    brighter = one if light > other_light else other
    # A much darker frame has more noise everywhere, which is no sign of focus.
    if abs(light - other_light) > NOISIER and np.sum(brighter > OTHER_FOCUS * less) < enough / 4:
        return False
    return bool(np.sum(more > OTHER_FOCUS * less) > enough)
