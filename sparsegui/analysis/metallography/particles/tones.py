"""The distinct levels of brightness that a field's phases have."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from scipy import ndimage

from sparsegui.analysis.metallography.particles.planes import (
    LEVELS,
    counts_of,
    level_at,
    quantile,
    square,
    within,
)
from sparsegui.arrays import Array

LEAST_SHARE = 5e-4  # of the field
FEWEST_PIXELS = 20
SHALLOWEST = 0.6  # the valley between two tones, over the lower peak
NEAREST = 0.06  # between two tones, of the lighter
PATTERN = 2.5  # times the field's usual texture: nearer tones are colonies of one phase


@dataclass(frozen=True)
class Tone:
    """`below` and `above` are its scatter each way. `valley` is that towards the next darker."""

    level: float
    below: float
    above: float
    share: float
    valley: float


def find_tones(
    plane: Array, present: Array | None, most: int, width: int, texture: float
) -> tuple[list[Tone], int]:
    """The clearest, from dark to light, and how many more of some size there are."""
    # A median drops lines and lamellae; and what lies on an edge is of no tone.
    smooth = cv2.medianBlur(plane, width - 2)
    reach = level_at(smooth, present, 0.999) - level_at(smooth, present, 0.001)
    steps = cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, square(3))
    calm = within(steps <= max(reach / 10, level_at(steps, present, 0.4) + 1), present)
    counts = counts_of(smooth, calm)
    curve = ndimage.gaussian_filter1d(counts, max(1.5, reach / 50), mode="constant")
    padded = np.pad(curve, 1)
    peaks = np.flatnonzero((curve > padded[:-2]) & (curve >= padded[2:])).tolist()
    least = max(LEAST_SHARE * counts.sum(), FEWEST_PIXELS)
    while len(peaks) > 1:
        valleys, masses = _valleys(curve, peaks), _masses(curve, peaks)
        near = np.diff(peaks) < np.maximum(NEAREST * np.array(peaks[1:]), PATTERN * texture)
        if (flaws := valleys / SHALLOWEST + near).max() > 1:
            first = int(flaws.argmax())
            del peaks[first + int(curve[peaks[first]] > curve[peaks[first + 1]])]
        elif masses.min() < least:
            del peaks[int(masses.argmin())]
        else:
            break
    more = max(0, int((_masses(curve, peaks) > 0.02 * counts.sum()).sum()) - most)
    while len(peaks) > most:
        gaps = np.diff(peaks, prepend=-1000, append=1000)
        del peaks[int((_masses(curve, peaks) * np.minimum(gaps[:-1], gaps[1:]) ** 2).argmin())]
    tones = []
    for (start, end), valley in zip(
        pairwise(_limits(curve, peaks)), [0, *_valleys(curve, peaks)], strict=True
    ):
        own = counts * (start <= LEVELS) * (end > LEVELS)
        low, middle, high = (float(quantile(own, share)) for share in (0.16, 0.5, 0.84))
        share = own.sum() / max(counts.sum(), 1)
        tones.append(Tone(middle, middle - low, high - middle, share, float(valley)))
    return tones, more


def _limits(curve: Array, peaks: list[int]) -> list[int]:
    return [0, *(a + int(curve[a:b].argmin()) for a, b in pairwise(peaks)), len(curve)]


def _masses(curve: Array, peaks: list[int]) -> Array:
    return np.add.reduceat(curve, _limits(curve, peaks)[:-1])


def _valleys(curve: Array, peaks: list[int]) -> Array:
    return np.array([curve[a:b].min() / min(curve[a], curve[b]) for a, b in pairwise(peaks)])


def between(dark: Tone, light: Tone) -> float:
    """Halfway across the gap between them, which for plain phases is the half height of an edge."""
    gap = light.level - dark.level
    shift = np.clip(0.75 * (dark.above - light.below), -gap / 3, gap / 3)
    return float(dark.level + gap / 2 + shift)
