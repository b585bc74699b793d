"""Resampling one axis at a time, by weights that do not depend on the window asked for."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.analysis.fusion.pansharpening.rasters import Window
from sparsegui.arrays import Array
from sparsegui.kernels import kernel

LOBES = 3


@dataclass(frozen=True)
class Taps:
    """Each new row is the sum of the old rows at its `indices`, times its `weights`."""

    indices: Array
    weights: Array

    @classmethod
    def at(cls, places: Array, count: int, reach: float, shape: Callable[[Array], Array]) -> "Taps":
        """A filter of this `shape` at `places` among `count` rows, whose ends are repeated."""
        indices = np.floor(places - reach)[:, None] + np.arange(1, np.ceil(2 * reach) + 1)
        weights = shape(indices - places[:, None])
        weights /= weights.sum(axis=1, keepdims=True)
        used = np.abs(weights).max(axis=0) > 1e-6
        return cls(
            np.ascontiguousarray(indices[:, used].clip(0, count - 1), np.int32),
            np.ascontiguousarray(weights[:, used], np.float32),
        )


@dataclass(frozen=True)
class Resampling:
    down: Taps
    across: Taps

    def source_of(self, window: Window) -> Window:
        """What this window of the new picture is made from."""
        rows, columns = self.down.indices[window[0]], self.across.indices[window[1]]
        return np.s_[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]

    def between(self, source: Window, window: Window) -> "Resampling":
        """From the pixels of `source` alone to those of `window`."""
        down, across = (
            Taps(taps.indices[new] - np.int32(old.start), taps.weights[new])
            for taps, old, new in zip((self.down, self.across), source, window, strict=True)
        )
        return Resampling(down, across)

    def widened(self, values: Array) -> Array:
        """Across only."""
        return cv2.transpose(_mixed(cv2.transpose(values), self.across))

    def of(self, values: Array) -> Array:
        if len(self.down.indices) < len(values):  # transposing is dear, so do it while small
            return self.widened(_mixed(values, self.down))
        return _mixed(self.widened(values), self.down)


def lanczos(distance: Array) -> Array:
    return np.asarray(np.sinc(distance) * np.sinc(distance / LOBES) * (np.abs(distance) < LOBES))


def tent(distance: Array) -> Array:
    return np.asarray(np.maximum(1 - np.abs(distance), 0))


def gaussian(distance: Array, sigma: float) -> Array:
    return np.asarray(np.exp(-0.5 * (distance / sigma) ** 2))


def _mixed(values: Array, taps: Taps) -> Array:
    mixed = np.empty((len(taps.indices), values.shape[1]), np.float32)
    _mix_rows(np.ascontiguousarray(values, np.float32), taps.indices, taps.weights, mixed)
    return mixed


@kernel()
def mix_row(values: Array, indices: Array, weights: Array, mixed: Array) -> None:
    mixed[:] = 0
    for tap in range(len(indices)):
        row, weight = values[indices[tap]], weights[tap]
        for x in range(len(mixed)):
            mixed[x] += weight * row[x]


@kernel()
def _mix_rows(values: Array, indices: Array, weights: Array, mixed: Array) -> None:
    for y in range(len(mixed)):
        mix_row(values, indices[y], weights[y], mixed[y])
