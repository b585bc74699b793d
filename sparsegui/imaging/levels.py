"""Grey levels: every depth on one scale, where 0 is black and 255 white."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from sparsegui.arrays import Array, full_scale

WHITE = 255.0
LUMA = np.array([0.299, 0.587, 0.114], np.float32)  # ITU-R BT.601
USUAL_WHITES = (1, 255, 1023, 4095, 16383, 65535)
OUTLIERS = 1e-4  # the share of values at each end that may be dead or hot pixels
WELL_USED = 1 / 3  # data that spans less of its type's range is 12-bit, thermal or the like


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


def bulk_range(pixels: Array) -> Range:
    """The range of the finite values, but for stray pixels."""
    if pixels.dtype == np.uint8:
        return Range(0, WHITE)
    step = max(1, int(np.sqrt(pixels.size / 250_000)))
    sample = pixels[::step, ::step].astype(np.float64)
    sample = sample[np.isfinite(sample)]
    return Range(*np.quantile(sample, [OUTLIERS, 1 - OUTLIERS]).tolist() if sample.size else (0, 0))


def black_and_white(bulk: Range, dtype: np.dtype[Any]) -> Range:
    """The values that stand for levels 0 and 255, in data of this type and bulk range."""
    nominal = Range(0, full_scale(dtype))
    if dtype == np.uint8 or (bulk | nominal == nominal and bulk.span >= WELL_USED * nominal.span):
        return nominal
    return bulk if bulk.span > 0 else Range(bulk.low, bulk.low + max(abs(bulk.low), 1))


def ends_of(pixels: Array) -> Range:
    """The values that stand for black and white in this picture alone."""
    return black_and_white(bulk_range(pixels), pixels.dtype)


def luma(pixels: Array) -> Array:
    """Brightness as float32, in the pixels' own units."""
    values = pixels.astype(np.float32, copy=False)
    return values if values.ndim == 2 else cv2.cvtColor(values, cv2.COLOR_RGB2GRAY)
