"""Which of two sources is the thermal one, by what they are and not by their order."""

import re
from collections.abc import Callable

import numpy as np

from sparsegui.analysis.fusion.modes import MODES
from sparsegui.analysis.fusion.settings import FusionSettings
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.analysis.fusion.thermal.false_colour import is_false_colour
from sparsegui.imaging.filters import shrink

LOOK_SIDE = 256  # pixels
USUAL = 1  # where nothing tells them apart


def thermal_source(sources: Sources, settings: FusionSettings | None = None) -> int:
    """The first clue that is true of just one decides. Of more sources, the first two count."""
    if settings and settings.thermal != "auto":
        return int(settings.thermal == "second")
    found = (_only(sources, clue) for clue in CLUES)
    return next((index for index in found if index is not None), USUAL)


def stated_thermal(sources: Sources) -> int | None:
    """The one of a pair whose file says that it is a thermal camera's, if the other's does not."""
    return _only(sources, _is_radiometric) if len(sources) == 2 else None


def in_false_colour(sources: Sources, index: int) -> bool:
    def look() -> bool:
        if not (facts := sources.facts[index]).colourful:
            return False
        small = shrink(sources[index].pixels, -(-max(facts.shape) // LOOK_SIDE))
        levels = facts.levels.to_levels(small.astype("f4"))
        return _is_radiometric(sources, index) or is_false_colour(levels)

    return sources.remember(("false colour", index), look)


def _only(sources: Sources, clue: Callable[[Sources, int], bool]) -> int | None:
    first, second = clue(sources, 0), clue(sources, 1)
    return None if first == second else int(second)


def _has_temperatures(sources: Sources, index: int) -> bool:
    return sources.stated(index).celsius is not None


def _is_radiometric(sources: Sources, index: int) -> bool:
    return sources.stated(index).radiometric or _has_temperatures(sources, index)


def _is_grey(sources: Sources, index: int) -> bool:
    return not sources.facts[index].colourful


def _is_named_so(sources: Sources, index: int) -> bool:
    words = re.findall("[a-z]+", sources.names[index].lower())
    return not set(MODES["infrared"].words[1].split()).isdisjoint(words)


def _is_in_own_units(sources: Sources, index: int) -> bool:
    """As a thermal sensor's counts are, which start far from 0."""
    facts = sources.facts[index]
    low, high = np.percentile(facts.thumbnail, [2, 98])  # stuck pixels can spoil its levels
    return facts.levels.low != 0 or (facts.dtype != np.uint8 and bool(low > 0.9 * high))


def _is_much_coarser(sources: Sources, index: int) -> bool:
    return 1.5 * max(sources.facts[index].shape) < max(sources.facts[1 - index].shape)


CLUES = (
    _has_temperatures,
    _is_radiometric,
    in_false_colour,
    _is_grey,
    _is_named_so,
    _is_in_own_units,
    _is_much_coarser,
)
