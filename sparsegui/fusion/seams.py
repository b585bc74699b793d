"""Healing the false edges where a blend changes frame.

Next to a near object, the frame that is sharp behind it also holds the object's blurred glow, so
the change of frame shows as a ring. The steps that the weights alone cause are recorded as frames
are blended, then spread away as in Poisson image editing (Pérez, Gangnet and Blake 2003).
"""

import cv2
import numpy as np
from numba import njit

from sparsegui.arrays import Array
from sparsegui.features.filters import enlarge, shrink
from sparsegui.fusion.membrane import Membrane

REAL_EDGE = 1.5  # a step up to this many times the local detail is taken for a real edge
UNSEEN_STEP = 5.0  # levels
REACH = 14  # pixels over which a correction fades
HELD_DETAIL = 14.0  # levels of detail from which pixels keep their values
BLOCK = 8  # pixels: corrections are worked out only in blocks near a false edge
BLOCKS_AROUND = 3


class Seams:
    """The false steps between each pixel and its right and lower neighbours."""

    def __init__(self, shape: tuple[int, ...], channels: int) -> None:
        self._steps = np.zeros((2, channels, *shape), np.float32)
        self._sizes = np.zeros(shape, np.float32)
        self._detail = np.zeros(shape, np.float32)

    def record(
        self, mean: Array, share: Array, pixels: Array, gain: Array, offset: Array, detail: Array
    ) -> None:
        """Call before a frame takes `share` of the running `mean`."""
        np.maximum(self._detail, detail, out=self._detail)
        _record(self._steps, self._sizes, mean, share, pixels, gain, offset, self._detail)

    def heal(self, image: Array, factor: int) -> None:
        """Correct the finished blend, which is `factor` times the recorded size."""
        marked = (shrink(self._sizes, BLOCK) * BLOCK > 2 * UNSEEN_STEP).view(np.uint8)
        around = cv2.dilate(marked, np.ones((2 * BLOCKS_AROUND + 1,) * 2, np.uint8))
        _, regions, boxes, _ = cv2.connectedComponentsWithStats(around)
        for region, (left, top, width, height, _) in enumerate(boxes[1:], 1):
            rows, columns = np.s_[
                top * BLOCK : (top + height) * BLOCK, left * BLOCK : (left + width) * BLOCK
            ]
            hold = np.square(np.square(self._detail[rows, columns] / HELD_DETAIL)) + REACH**-2
            outside = regions[top : top + height, left : left + width] != region
            outside = outside.repeat(BLOCK, 0).repeat(BLOCK, 1)[: len(hold), : hold.shape[1]]
            membrane = Membrane(hold, np.full_like(hold, 0.5))
            for channel in range(image.shape[2]):
                across, down = self._steps[:, channel, rows, columns] * ~outside
                pull = np.zeros_like(hold)
                pull[:, :-1] += across[:, :-1]
                pull[:, 1:] -= across[:, :-1]
                pull[:-1] += down[:-1]
                pull[1:] -= down[:-1]
                part = image[
                    rows.start * factor : rows.stop * factor,
                    columns.start * factor : columns.stop * factor,
                    channel,
                ]
                part += enlarge(membrane.settle(pull), factor, part.shape)


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _record(
    steps: Array,
    sizes: Array,
    mean: Array,
    share: Array,
    pixels: Array,
    gain: Array,
    offset: Array,
    detail: Array,
) -> None:
    height, width, channels = mean.shape
    gaps, busy = np.empty(channels), np.empty(width, np.float32)
    for y in range(height - 1):
        for x in range(width - 1):
            own = share[y, x]
            busy[x] = abs(share[y, x + 1] - own) + abs(share[y + 1, x] - own) + own * sizes[y, x]
        for x in range(width - 1):
            if busy[x] < 0.02:
                continue
            size = 0.0
            for axis in range(2):
                row, column = np.uint64(y + axis), np.uint64(x + 1 - axis)
                gap = 0.0
                for channel in range(channels):
                    value = (np.float32(pixels[y, x, channel]) + pixels[row, column, channel]) / 2
                    others = (mean[y, x, channel] + mean[row, column, channel]) / 2
                    gaps[channel] = value * gain[channel] + offset[channel] - others
                    gap = max(gap, abs(gaps[channel]))
                odds = (gap / (REAL_EDGE * detail[y, x] + UNSEEN_STEP)) ** 4
                change = (share[row, column] - share[y, x]) * odds / (1 + odds)
                kept = 1 - (share[row, column] + share[y, x]) / 2
                for channel in range(channels):
                    step = kept * steps[axis, channel, y, x] + change * gaps[channel]
                    steps[axis, channel, y, x] = step
                    size += abs(step)
            sizes[y, x] = size / channels
