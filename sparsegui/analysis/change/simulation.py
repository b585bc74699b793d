"""Pointing a simulated camera at real frames. Memory does not depend on their number."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.change.camera import Camera
from sparsegui.analysis.change.matrices import sampling_matrix
from sparsegui.analysis.change.settings import ChangeSettings
from sparsegui.analysis.change.statistics import Statistics, bundled_statistics, learn_statistics
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.progress import Progress, in_stages, silent, span


def some_early(count: int) -> list[int]:
    """The frames that a scene's brightness is judged by: the first alone may be dark."""
    return sorted({at * (min(count, 21) - 1) // 4 for at in range(5)})


def mean_square(frames: Iterable[Array]) -> float:
    return float(np.mean([np.mean(np.square(each, dtype=float)) for each in frames]))


@dataclass(frozen=True)
class Difference:
    """The difference from frame `number` to a later one. `truth` is unknown for a real device."""

    number: int
    estimate: Array
    truth: Array | None = None


class Loop:
    """The closed loop: only frame `first` is whole, and each estimate is the next reference."""

    def __init__(
        self, camera: Camera, first: int, whole: Array, measured: Callable[[int], Array], lag: int
    ) -> None:
        self._camera, self._measured, self._lag = camera, measured, lag
        self._first, self._whole = first, whole
        self._reached, self._estimates = first, deque([whole], lag + 1)

    def difference(self, number: int, progress: Progress) -> Array:
        """Goes on from the frame last reached, where it can."""
        if self._reached > number + self._lag:
            self._reached, self._estimates = self._first, deque([self._whole], self._lag + 1)
        ahead = range(self._reached + 1, number + self._lag + 1)
        for at, part in in_stages(ahead, progress):
            last = self._estimates[-1]
            part(0, "Estimating")
            self._estimates.append(last + self._camera.difference(last, self._measured(at), part))
            self._reached = at
        return self._estimates[-1] - self._estimates[0]


class Simulation:
    """The first `learned` frames give the statistics, and the differences after them are scored.

    Those among the first frames are estimated with the bundled statistics, and not scored.
    """

    def __init__(
        self,
        frames: Sequence[Array],
        settings: ChangeSettings,
        progress: Progress = silent,
        statistics: Statistics | None = None,
        power: float | None = None,
    ) -> None:
        """`statistics` and `power`, the mean square, may be those of an earlier simulation."""
        self.frames, self.settings, self.count = frames, settings, len(frames) - settings.lag
        if self.count < 1:
            apart = f" {settings.lag} apart" if settings.lag > 1 else ""
            raise InputError(
                f"A difference needs two frames{apart}, and there are only {len(frames)}."
            )
        lag = 1 if settings.closed_loop else settings.lag
        usable = min(len(frames) // 2, self.count - 1)
        self.learned = learned if (learned := min(settings.learn, usable)) > lag else 0
        self.power = power or mean_square(frames[at] for at in some_early(len(frames)))
        if statistics is None and self.learned:
            statistics = learn_statistics(
                frames, learned, lag, settings.side, span(progress, 0, 0.7)
            )
        self.statistics = statistics or bundled_statistics(settings.side)
        self.noise = settings.noise(self.power)
        self.camera = self._camera(self.statistics, span(progress, 0.7, 1))
        self._early: Camera | None = None
        self._loops: dict[Camera, Loop] = {}

    def steps(self, progress: Progress = silent) -> Iterator[Difference]:
        for number in range(self.count):
            yield self.step(number, span(progress, number / self.count, (number + 1) / self.count))

    def step(self, number: int, progress: Progress = silent) -> Difference:
        progress(0, "Estimating")
        camera, end = self.camera, number + self.settings.lag
        if number < self.learned:
            camera = self._early = self._early or self._camera(
                bundled_statistics(self.settings.side), progress
            )
        if self.settings.closed_loop:
            estimate = self._loop(camera).difference(number, progress)
        else:
            reference = camera.see(self.frames[number], number)
            estimate = camera.difference(reference, camera.measure(self.frames[end], end), progress)
        earlier = self.frames[number]
        return Difference(number, estimate, self.frames[end] - earlier)

    def _loop(self, camera: Camera) -> Loop:
        if camera not in self._loops:
            first = self.learned if camera is self.camera else 0
            self._loops[camera] = Loop(
                camera,
                first,
                camera.see(self.frames[first], first),
                lambda number: camera.measure(self.frames[number], number),
                self.settings.lag,
            )
        return self._loops[camera]

    def _camera(self, statistics: Statistics, progress: Progress) -> Camera:
        settings = self.settings
        matrix = sampling_matrix(
            settings.matrix, settings.measurements, statistics, self.noise, progress
        )
        return Camera(matrix, self.noise, statistics, settings.estimator)
