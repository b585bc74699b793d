"""Where one stack ends and the next begins, from the times at which frames were taken."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from statistics import median_high, median_low
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sparsegui.files.images.capture import Capture

# A gap's lead is how many times longer it is than those beside it. These were set on simulated
# cards of bursts, rails and stacks focused by hand.
PAUSE_LEAD = 3
DOUBTFUL_LEADS = (2.2, 4)
NEIGHBOURS = 8  # gaps on each side
QUICKEST_HAND, ALWAYS_A_PAUSE = 1.5, 60  # seconds between frames
LONGEST_BRACKET = 9
LEAST_RANGE, SAME_STOPS = 0.6, 0.2  # stops: of a bracket, and between two that are alike


@dataclass(frozen=True)
class Gap:
    """The `seconds` between two frames for which the shutter was closed. A `pause` ends a stack."""

    seconds: float
    pause: bool
    doubtful: bool = False


def gaps_between(captures: Sequence[Capture], longest: float | None = None) -> list[Gap]:
    """The gap between each capture and the next.

    `captures` are in order of time. Without the `longest` gap in a stack, pauses are found. Each
    gap is judged against its neighbours, since one card may hold quick bursts and slow stacks.
    """
    seconds = [_idle(*pair) for pair in pairwise(captures)]
    if longest is not None:
        return [Gap(each, each > longest) for each in seconds]
    gaps = [Gap(each, each > ALWAYS_A_PAUSE) for each in seconds]
    for at in sorted(range(len(gaps)), key=lambda at: -seconds[at]):
        sides = gaps[max(0, at - NEIGHBOURS) : at][::-1], gaps[at + 1 : at + 1 + NEIGHBOURS]
        finely_timed = captures[at].time.microsecond or captures[at + 1].time.microsecond
        slack = 0.5 if finely_timed else 1  # seconds, for the clock's steps and the camera's buffer
        lead = (seconds[at] + slack) / (_pace(sides) + slack)
        doubtful = DOUBTFUL_LEADS[0] < lead < DOUBTFUL_LEADS[1]
        gaps[at] = Gap(seconds[at], gaps[at].pause or lead >= PAUSE_LEAD, doubtful)
    for run in runs_of(gaps) if gaps else ():
        if size := _bracket_size([captures[at].stops for at in run]):
            for number, at in enumerate(run[:-1], 1):
                gaps[at] = Gap(seconds[at], number % size == 0)
    return gaps


def runs_of(gaps: Sequence[Gap]) -> list[range]:
    """The numbers of each stack's frames."""
    starts = [at + 1 for at, gap in enumerate(gaps) if gap.pause]
    return [range(*ends) for ends in pairwise([0, *starts, len(gaps) + 1])]


def _idle(earlier: Capture, later: Capture) -> float:
    """Cameras differ in whether they note the start of an exposure or its end."""
    apart = (later.time - earlier.time).total_seconds()
    return max(0, apart - max(earlier.seconds, later.seconds))


def _pace(sides: Sequence[Sequence[Gap]]) -> float:
    """The usual gap nearby. A burst sets it alone; a hand is uneven, so then both sides do."""
    near = [[gap.seconds for gap in takewhile(lambda gap: not gap.pause, at)] for at in sides]
    if not (both := sorted(each for side in near for each in side)):
        return math.inf
    quickest = min(median_low(side) for side in near if side)
    return quickest if quickest < QUICKEST_HAND else median_high(both)


def _bracket_size(exposures: Sequence[float | None]) -> int | None:
    """Of brackets taken without a pause, which show by repeating one pattern of exposures."""
    stops = [each for each in exposures if each is not None]
    if len(stops) < len(exposures):
        return None
    sizes = range(2, min(LONGEST_BRACKET, len(stops) // 2) + 1)
    return next((size for size in sizes if _repeats(stops, size)), None)


def _repeats(stops: Sequence[float], size: int) -> bool:
    """The light may drift from one bracket to the next, but less than a ramp would rise."""
    spread = max(stops[:size]) - min(stops[:size])
    if len(stops) % size or spread < LEAST_RANGE:
        return False
    shifts = [later - earlier for earlier, later in zip(stops, stops[size:], strict=False)]
    brackets = [shifts[start : start + size] for start in range(0, len(shifts), size)]
    return all(max(at) - min(at) < SAME_STOPS and abs(at[0]) < spread / 2 for at in brackets)
