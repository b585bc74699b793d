"""Error against the number of measurements or against noise, as the paper draws it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sparsegui.analysis.change.settings import ESTIMATORS, MATRICES, ChangeSettings, SweepSettings
from sparsegui.analysis.change.simulation import Simulation
from sparsegui.arrays import Array
from sparsegui.imaging.filters import patch_means
from sparsegui.progress import Progress, span

POSITIONS = {"measurements": (1, 2, 5, 10, 16, 24, 32, 48, 64), "snr": (0, 10, 20, 30, 40, 50, 60)}
NOTHING, FULL_FRAMES = "Nothing changed", "Two noisy full frames"
PAIRS, WINDOW = 3, 320


@dataclass(frozen=True)
class Sweep:
    """Root mean square errors at the `positions`. The first two curves are the references."""

    positions: Array
    curves: dict[str, Array]


def sweep(
    frames: Sequence[Array], settings: ChangeSettings, choice: SweepSettings, progress: Progress
) -> Iterator[Sweep]:
    """Yields after each curve. It uses the first scored differences, where most changes in them."""
    whole = Simulation(frames, replace(settings, matrix="pc"), span(progress, 0, 0.02))
    numbers = range(whole.learned, min(whole.learned + PAIRS, whole.count))
    window = _busiest(frames[numbers[0] + settings.lag] - frames[numbers[0]])
    first = numbers[0]
    cut = [frames[at][window].copy() for at in range(first, numbers[-1] + settings.lag + 1)]
    statistics = replace(whole.statistics, past=[each[window] for each in whole.statistics.past])
    scale = settings.side**2 // 64 if choice.against == "measurements" else 1
    positions = [each * scale for each in POSITIONS[choice.against]]
    points = [_with(replace(settings, learn=0), choice.against, each) for each in positions]
    truths = np.subtract(cut[settings.lag :], cut[: -settings.lag])
    curves = {
        NOTHING: np.full(len(points), _rms(truths)),
        FULL_FRAMES: np.array([2**0.5 * each.noise(whole.power) for each in points]),
    }
    titles = MATRICES if choice.curves == "matrix" else ESTIMATORS
    for line, (name, title) in enumerate(titles.items()):
        errors = []
        for number, point in enumerate(points):
            share = 1 / (len(titles) * len(points))
            part = span(progress, *[(line * len(points) + number + end) * share for end in (0, 1)])
            run = Simulation(
                cut, _with(point, choice.curves, name), span(part, 0, 0), statistics, whole.power
            )
            errors.append(_rms(np.array([step.estimate for step in run.steps(part)]) - truths))
        curves = curves | {title: np.array(errors)}
        yield Sweep(np.array(positions), curves)


def _with(settings: ChangeSettings, name: str, value: Any) -> ChangeSettings:
    return replace(settings, **{name: value})


def _busiest(difference: Array) -> tuple[slice, slice]:
    side = min(WINDOW, *difference.shape)
    if max(difference.shape) <= WINDOW or side < 2:
        return np.s_[:, :]
    energy = patch_means(difference**2, side)
    top, left = (int(at) // 16 * 16 for at in np.unravel_index(energy.argmax(), energy.shape))
    return np.s_[top : top + WINDOW, left : left + WINDOW]


def _rms(values: Array) -> float:
    return float(np.sqrt(np.mean(np.square(values, dtype=float))))
