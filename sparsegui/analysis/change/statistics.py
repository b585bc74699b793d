"""What is known beforehand of a scene and of how it changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from sparsegui.analysis.change.blocks import to_blocks
from sparsegui.arrays import Array
from sparsegui.bundled import bundled_arrays
from sparsegui.progress import Progress

ENERGIES = 2.0 ** np.arange(-2, 14)  # mean squares that a block's difference may have
MOST_BLOCKS = 20_000  # of a frame
MOST_PAST, MOST_PAST_PIXELS = 20, 100_000_000
BORROWED = 0.02  # of the bundled statistics, so that a kind of change not seen yet is not ruled out


@dataclass(frozen=True, eq=False)
class Statistics:
    """`moments` are the second moments of a block joined with its difference, in grey levels.

    `priors` are how often a difference has each of the ENERGIES. `past` holds some of the frames.
    """

    moments: Array
    priors: Array
    past: Sequence[Array] = ()

    @property
    def size(self) -> int:
        return len(self.moments) // 2

    @property
    def scene(self) -> Array:
        return self.moments[: self.size, : self.size]

    @property
    def change(self) -> Array:
        return self.moments[self.size :, self.size :]

    @cached_property
    def background(self) -> Array | None:
        return np.median(self.past, axis=0) if len(self.past) else None


@cache
def bundled_statistics(side: int) -> Statistics:
    arrays = bundled_arrays("models", "change.sgmodel")
    return Statistics(firm(arrays[f"moments{side}"].astype(float)), arrays[f"odds{side}"])


def learn_statistics(
    frames: Sequence[Array], count: int, lag: int, side: int, progress: Progress
) -> Statistics:
    """Learn the statistics of the scene and its changes from the first `count` frames."""
    own, usual = measure_statistics(frames, count, lag, side, progress), bundled_statistics(side)
    mixed = (
        (1 - BORROWED) * a + BORROWED * b
        for a, b in ((own.moments, usual.moments), (own.priors, usual.priors))
    )
    return Statistics(next(mixed), next(mixed), own.past)


def measure_statistics(
    frames: Sequence[Array], count: int, lag: int, side: int, progress: Progress
) -> Statistics:
    moments, priors, past = np.zeros((2 * side**2,) * 2), np.zeros(len(ENERGIES)), []
    kept = min(MOST_PAST, max(2, MOST_PAST_PIXELS // frames[0].size))
    for number in range(count):
        progress(number / count, "Learning")
        if number >= count - kept:
            past.append(frames[number])
        if number >= lag:
            earlier, later = (to_blocks(frames[at], side) for at in (number - lag, number))
            some = np.random.default_rng(number).permutation(len(later))[:MOST_BLOCKS]
            joined = np.hstack([earlier[some], later[some] - earlier[some]]).astype(float)
            moments += joined.T @ joined / len(some)
            energies = np.mean(joined[:, side**2 :] ** 2, axis=1)
            places = np.searchsorted(ENERGIES[:-1] * 2**0.5, energies)
            priors += np.bincount(places, minlength=len(priors)) / len(some)
    return Statistics(moments / (count - lag), priors / (count - lag), past)


def firm(moments: Array) -> Array:
    """Positive definite, whatever was lost in rounding."""
    values, axes = np.linalg.eigh(moments)
    return (axes * values.clip(0.01)) @ axes.T
