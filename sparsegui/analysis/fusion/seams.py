"""Healing the false edges where a blend changes frame.

Next to a near object, the frame that is sharp behind it also holds the object's blurred glow, so
the change of frame shows as a ring. The steps that the weights alone cause are recorded as frames
are blended, then spread away as in Poisson image editing (Pérez, Gangnet and Blake 2003).
"""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from sparsegui.analysis.fusion.membrane import Membrane
from sparsegui.arrays import Array
from sparsegui.imaging.filters import shrink
from sparsegui.imaging.strips import enlarged_rows, for_strips
from sparsegui.kernels import kernel
from sparsegui.parallel import parallel_map

REAL_EDGE = 1.5  # a step up to this many times the local detail is taken for a real edge
UNSEEN_STEP = 5.0  # levels
CALM = 0.02  # a change of share, or a step, below this is not recorded
REACH = 14  # pixels over which a correction fades
HELD_DETAIL = 8.0  # levels of detail from which pixels keep their values
BLOCK = 8  # pixels: corrections are worked out only in blocks near a false edge
BLOCKS_AROUND = 3
PIXELS_A_THREAD = 60_000  # on fewer, threads only wait for each other


class Seams:
    """The false steps between each pixel and its right and lower neighbours."""

    def __init__(self, zeros: Array) -> None:
        """It works in these planes, of which there are `planes_for` the channels."""
        self._sizes, self._detail = zeros[:2]
        self._steps = zeros[2:].reshape(2, -1, *zeros.shape[1:])

    @staticmethod
    def planes_for(channels: int) -> int:
        return 2 + 2 * channels

    def notice(self, rows: slice, detail: Array) -> None:
        """Call with all of a frame's detail before it is recorded."""
        np.maximum(self._detail[rows], detail, out=self._detail[rows])

    def record(self, mean: Array, share: Array, pixels: Array, gain: Array, offset: Array) -> None:
        """Call before a frame takes `share` of the running `mean`."""
        arrays = self._steps, self._sizes, mean, share, pixels, gain, offset, self._detail
        for_strips(lambda rows: _record(*arrays, rows.start, rows.stop), len(mean) - 1)

    def heal(self, image: Array, factor: int, pause: Callable[[], None]) -> None:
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
            steps = self._steps[:, :, rows, columns].swapaxes(0, 1)
            correct = partial(_correction, membrane, ~outside)
            corrections = parallel_map(correct, steps, 1 + hold.size // PIXELS_A_THREAD)
            for channel, correction in enumerate(corrections):
                part = image[
                    rows.start * factor : rows.stop * factor,
                    columns.start * factor : columns.stop * factor,
                    channel,
                ]
                if factor == 1:
                    part += correction
                else:
                    for_strips(partial(_add_enlarged, part, correction, factor), len(part))
                pause()


def _correction(membrane: Membrane, inside: Array, steps: Array) -> Array:
    across, down = steps * inside
    pull = np.zeros_like(across)
    pull[:, :-1] += across[:, :-1]
    pull[:, 1:] -= across[:, :-1]
    pull[:-1] += down[:-1]
    pull[1:] -= down[:-1]
    return membrane.settle(pull)


def _add_enlarged(image: Array, cells: Array, factor: int, rows: slice) -> None:
    image[rows] += enlarged_rows(cells, factor, rows, image.shape[1])


@kernel(fastmath=True, error_model="numpy")
def _record(
    steps: Array,
    sizes: Array,
    mean: Array,
    share: Array,
    pixels: Array,
    gain: Array,
    offset: Array,
    detail: Array,
    top: int,
    bottom: int,
) -> None:
    """Every inner loop runs along a row without a branch, so that it vectorises."""
    _, width, channels = mean.shape
    excess = np.zeros((2, channels, width), np.float32)  # of the frame over the mean, in two rows
    gaps = np.empty((channels, width), np.float32)
    busy, change = np.zeros(width, np.float32), np.zeros(width, np.float32)
    kept, size = np.zeros(width, np.float32), np.zeros(width, np.float32)
    half, one = np.float32(0.5), np.float32(1)
    ready = -1
    for y in range(max(top, 0), bottom):
        count = 0
        for x in range(width - 1):
            own = share[y, x]
            stir = abs(share[y, x + 1] - own) + abs(share[y + 1, x] - own) + own * sizes[y, x]
            busy[x] = stir >= np.float32(CALM)
            count += stir >= np.float32(CALM)
        if not count:
            continue
        for row in range(max(y, ready + 1), y + 2):
            _excess(pixels[row], mean[row], gain, offset, excess[row % 2])
        ready, size[:] = y + 1, 0
        for axis in range(2):
            here, there = excess[y % 2], excess[(y + axis) % 2]
            next_share, ahead = share[y + axis], np.uint64(1 - axis)
            change[:] = 0
            for channel in range(channels):
                for x in range(width - 1):
                    gaps[channel, x] = half * (
                        here[channel, x] + there[channel, np.uint64(x) + ahead]
                    )
                    change[x] = max(change[x], abs(gaps[channel, x]))
            for x in range(width - 1):
                own, other = share[y, x], next_share[np.uint64(x) + ahead]
                odds = change[x] / (np.float32(REAL_EDGE) * detail[y, x] + np.float32(UNSEEN_STEP))
                odds = (odds * odds) * (odds * odds)
                change[x] = busy[x] * (other - own) * (one - one / (one + odds))
                kept[x] = one - busy[x] * half * (other + own)
            for channel in range(channels):
                own_steps = steps[axis, channel, y]
                for x in range(width - 1):
                    own_steps[x] = kept[x] * own_steps[x] + change[x] * gaps[channel, x]
                    size[x] += abs(own_steps[x])
        for x in range(width - 1):
            sizes[y, x] = size[x] / np.float32(channels)


@kernel(fastmath=True)
def _excess(pixels: Array, mean: Array, gain: Array, offset: Array, planes: Array) -> None:
    values, means = pixels.reshape(-1), mean.reshape(-1)
    scale, shift = gain.astype(np.float32), offset.astype(np.float32)
    if len(planes) == 1:  # apart, since only a fixed count of channels vectorises
        for x in range(len(pixels)):
            planes[0, x] = np.float32(values[x]) * scale[0] + shift[0] - means[x]
        return
    for x in range(len(pixels)):
        for channel in range(3):
            value = np.float32(values[3 * x + channel]) * scale[channel] + shift[channel]
            planes[channel, x] = value - means[3 * x + channel]
