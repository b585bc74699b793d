"""Grey levels: every depth on one scale, where 0 is black and 255 white."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from sparsegui.arrays import Array, full_scale

# Brightness and two colour differences. White noise is √3 times as weak in each as in a colour.
OPPONENT = np.array([[1, 1, 1], [1, 0, -1], [1, -2, 1]]) / np.sqrt([[9], [6], [18]])
WHITE = 255.0
LUMA = np.array([0.299, 0.587, 0.114], np.float32)  # ITU-R BT.601
USUAL_WHITES = (1, 255, 1023, 4095, 16383, 65535)
# One 8-bit level, as programs widen it: by a shift, or to fill the deeper range.
WIDENED_STEPS = sorted(
    {
        step
        for bits in (0, 8, 10, 12, 14, 15, 16, 32)
        for step in (2**bits / 256, max(2**bits - 1, 1) / 255)
    },
    reverse=True,
)
FEWEST_LEVELS = 8  # fewer could lie on such steps by chance
NEAR_WHITE = 0.6  # of a usual white: data that stays darker is on a scale of its own, as scans are
OUTLIERS = 1e-4  # the share of values at each end that may be dead or hot pixels
WELL_USED = 1 / 3  # data that spans less of its type's range is thermal or the like


@dataclass(frozen=True)
class Range:
    low: float
    high: float

    @property
    def span(self) -> float:
        return self.high - self.low

    @property
    def unit(self) -> float:
        """One grey level, where this is the range from black to white."""
        return self.span / WHITE

    def to_levels(self, values: Array) -> Array:
        """Where this is the range from black to white. Floats keep their precision."""
        return (values - self.low) * (WHITE / self.span)

    def __or__(self, other: "Range") -> "Range":
        return Range(min(self.low, other.low), max(self.high, other.high))


def bulk_range(pixels: Array, opacity: Array | None = None) -> Range:
    """The range of the values that are there, but for stray pixels.

    That of an 8-bit picture is 0 to 255, also when it has been saved at another depth.
    """
    if pixels.dtype == np.uint8:
        return Range(0, WHITE)
    step = max(1, int(np.sqrt(pixels.size / 250_000)))
    sample = pixels[::step, ::step]
    sample = sample if opacity is None else sample[opacity[::step, ::step] > 0]
    sample = sample[np.isfinite(sample)].astype(np.float64)
    if not sample.size:
        return Range(0, 0)
    return _widened(sample) or Range(*np.quantile(sample, [OUTLIERS, 1 - OUTLIERS]).tolist())


def _widened(sample: Array) -> Range | None:
    some = np.unique(sample[:: len(sample) // 20_000 | 1])
    if not FEWEST_LEVELS <= len(some) <= 256 or sample.min() < 0:
        return None
    for step in WIDENED_STEPS:
        # A step that is no whole number has been rounded, or cut off.
        slack = 1 if step > 2 and step % 1 else 1e-3 * step
        levels = np.rint(some / step)
        fits = np.abs(some - levels * step).max() < slack and np.diff(levels).all()
        if fits and sample.max() < WHITE * step + slack:
            return Range(0, WHITE * step)
    return None


def usual_white(high: float, dtype: np.dtype[Any]) -> float:
    """The least that values up to `high` fit under. Whole numbers are never from 0 to 1."""
    whites = {*USUAL_WHITES[dtype.kind != "f" :], full_scale(dtype)}
    return min((each for each in whites if each >= high), default=high)


def black_and_white(bulk: Range, dtype: np.dtype[Any]) -> Range:
    """The values that stand for levels 0 and 255, in data of this type and bulk range."""
    if dtype == np.uint8:
        return Range(0, WHITE)
    if bulk.low == 0 and bulk.high in [WHITE * step for step in WIDENED_STEPS]:
        return bulk
    for white, least in ((full_scale(dtype), 0), (usual_white(bulk.high, dtype), NEAR_WHITE)):
        if bulk.low >= 0 and least * white <= bulk.high <= white and bulk.span >= WELL_USED * white:
            return Range(0, white)
    return bulk if bulk.span > 0 else Range(bulk.low, bulk.low + max(abs(bulk.low), 1))


def ends_of(pixels: Array, opacity: Array | None = None) -> Range:
    """The values that stand for black and white in this picture alone."""
    return black_and_white(bulk_range(pixels, opacity), pixels.dtype)


def luma(pixels: Array) -> Array:
    """Brightness as float32, in the pixels' own units."""
    values = pixels.astype(np.float32, copy=False)
    return values if values.ndim == 2 else cv2.cvtColor(values, cv2.COLOR_RGB2GRAY)
