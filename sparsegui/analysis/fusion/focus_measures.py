"""What is measured of each focus frame, and how that compares with the whole stack."""

import cv2
import numpy as np

from sparsegui.analysis.fusion.activity import CELL, fine_detail, sharpness_map
from sparsegui.analysis.fusion.coders import PatchCoder
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur, shrink
from sparsegui.kernels import kernel

DETAILS, SHARPNESS, COARSE, BRIGHTNESS = slice(0, 3), 0, 2, 3  # among the measures
FLOORS = np.array([3, 0.15, 0.15], np.float32)[:, None, None]  # about what 8-bit rounding leaves
SEEN_STEP = 3  # levels of brightness
COMPARISONS = 16
SLOPE = np.float32(0.1)
DETAIL_REACH = 8  # pixels that a pixel's detail depends on
PLAIN_DETAIL, LARGE_STEP = 2, np.float32(24)  # levels


def measure(grey: Array, coder: PatchCoder) -> Array:
    """The sparse code's sharpness, the cell's own fine detail, coarser detail, and brightness."""
    fine = fine_detail(grey)
    return np.stack(
        [sharpness_map(fine, coder), shrink(np.abs(fine), CELL), *coarse_measures(grey)]
    )


def coarse_measures(grey: Array) -> tuple[Array, Array]:
    half = shrink(grey, CELL // 2)
    return shrink(cv2.absdiff(half, blur(half, 2)), 2), shrink(half, 2)


def pixel_detail(grey: Array) -> Array:
    return blur(_roughness(grey, blur(grey, 1.8)), 1.05)


@kernel(fastmath=True)
def _roughness(grey: Array, smooth: Array) -> Array:
    """In place of `smooth`: the length of the difference from it and of the Sobel slopes."""
    height, width = grey.shape
    sums, differences = np.empty((2, width + 2), np.float32)
    for y in range(height):
        above, below = grey[min(abs(y - 1), height - 1)], grey[y + 1 if y + 1 < height else y - 1]
        for x in range(width):
            sums[x + 1] = above[x] + grey[y, x] + grey[y, x] + below[x]
            differences[x + 1] = below[x] - above[x]
        sums[0], sums[-1], differences[0], differences[-1] = (
            sums[2],
            sums[-3],
            differences[2],
            differences[-3],
        )
        for x in range(width):
            across = sums[x + 2] - sums[x]
            down = differences[x] + differences[x + 1] + differences[x + 1] + differences[x + 2]
            rest = grey[y, x] - smooth[y, x]
            smooth[y, x] = np.sqrt(rest * rest + SLOPE * SLOPE * (across * across + down * down))
    return smooth


def detail_clue(detail: Array) -> Array:
    """Within a cell, this and `brightness_clue` tell a pixel's frames apart."""
    scaled = cv2.addWeighted(detail, 1 / PLAIN_DETAIL, detail, 0, 1)
    return cv2.log(scaled, scaled)


@kernel(forceinline=True, fastmath=True, error_model="numpy")
def brightness_clue(grey: Array, usual: Array) -> Array:
    return (grey - usual) / (np.abs(grey - usual) + LARGE_STEP)


class StackSummary:
    """Of the measures of all frames, in any order. A frame has NaN where it is not there."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.most, self.least = np.full((2, *shape), np.nan, np.float32)
        self._sharp_brightness, self._weights = np.zeros((2, *shape[1:]), np.float32)

    def add(self, measures: Array) -> None:
        np.fmax(self.most, measures, out=self.most)
        np.fmin(self.least, measures, out=self.least)
        weights = np.square(np.square(np.fmax(measures[0], 0) + 1))
        self._sharp_brightness += weights * np.nan_to_num(measures[BRIGHTNESS])
        self._weights += weights

    def noise(self, kind: int = SHARPNESS) -> float:
        """This measure in the plainest places."""
        seen = self.least[kind][np.isfinite(self.least[kind])]
        return float(np.partition(seen, len(seen) // 10)[len(seen) // 10]) if len(seen) else 0

    @property
    def sharp_brightness(self) -> Array:
        """That of the sharpest frames."""
        return self._sharp_brightness / self._weights

    def comparer(self) -> "Comparer":
        return Comparer(self.most, self.least, self.sharp_brightness, self.noise())


class Comparer:
    def __init__(self, most: Array, least: Array, sharp_brightness: Array, noise: float) -> None:
        most, least = np.nan_to_num(most), np.nan_to_num(least)
        self._least, self._most = least, np.log(most[DETAILS] + FLOORS)
        self._brightnesses = np.stack([least[BRIGHTNESS], most[BRIGHTNESS], sharp_brightness])
        spans = self._most - np.log(least[DETAILS] + FLOORS)
        plain = np.full_like(sharp_brightness, np.log(noise / FLOORS[0, 0, 0] + 1) / 2)
        gap = _arcsinh((most[BRIGHTNESS] - least[BRIGHTNESS]) / SEEN_STEP)
        levels = (self._most - np.log(FLOORS)) / 2 - 1
        self._shared = np.concatenate([spans, levels, [plain, gap / 2]])

    def compared(self, measures: Array) -> Array:
        """`COMPARISONS` planes of about unit size."""
        measures = np.where(np.isnan(measures), self._least, measures)
        lags = np.log(measures[DETAILS] + FLOORS) - self._most
        brightness = measures[BRIGHTNESS]
        steps = _arcsinh((brightness - self._brightnesses) / SEEN_STEP) / 2
        own = [brightness.clip(0, 300) / 128 - 1, np.exp(6 * lags[0])]
        return np.concatenate([2 * lags, steps, own, self._shared], dtype=np.float32)


def _arcsinh(values: Array) -> Array:
    """Without AVX-512, numpy's own takes several times as long."""
    return np.copysign(np.log(np.abs(values) + np.sqrt(values * values + 1)), values)
