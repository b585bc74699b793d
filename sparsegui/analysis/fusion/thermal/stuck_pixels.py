"""A thermal sensor's dead and hot pixels, which would ring through every scale of a blend."""

import cv2
import numpy as np

from sparsegui.analysis.fusion.sources import Sources
from sparsegui.arrays import Array, full_scale
from sparsegui.progress import silent

ALONE = 0.02  # of its jump: optics spread even a point of heat more than this to its neighbours
MOST_STUCK = 0.01  # of the pixels; more are a pattern in the scene


def without_stuck_pixels(sources: Sources, index: int) -> tuple[Sources, int]:
    """The sources with this one mended, and how many pixels that took."""

    def mend() -> tuple[Sources, int]:
        facts = sources.facts[index]
        if facts.colour or facts.dtype == np.uint8 or len(sources) > 2:
            return sources, 0
        pixels, count = _mended(sources[index].pixels)
        if not count:
            return sources, 0
        images = [
            _with_alpha(pixels if at == index else sources[at].pixels, sources[at].opacity)
            for at in (0, 1)
        ]
        (clean := Sources(images, sources.names, sources.stated)).survey(silent)
        return clean, count

    return sources.remember(("stuck pixels", index), mend)


def _mended(pixels: Array) -> tuple[Array, int]:
    """A pixel is stuck if it alone lies far outside the scene's range. It takes the median."""
    values = pixels.astype(np.float32)
    around, wider = cv2.medianBlur(values, 3), cv2.medianBlur(values, 5)
    span = np.ptp(wider)
    wild = (values > wider.max() + span) | (values < wider.min() - span)
    stuck = wild & (np.abs(around - wider) <= ALONE * np.abs(values - around))
    if not span or stuck.mean() > MOST_STUCK:
        return pixels, 0
    return np.where(stuck, around, values).astype(pixels.dtype), int(stuck.sum())


def _with_alpha(pixels: Array, opacity: Array | None) -> Array:
    if opacity is None:
        return pixels
    return np.dstack([pixels, (opacity * full_scale(pixels.dtype)).astype(pixels.dtype)])
