"""Bringing a blend back between black and white: all frames' contrast together overshoots both.

The constants were set on every other still bracket of the benchmark set.
"""

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur, shrink
from sparsegui.imaging.levels import WHITE, luma
from sparsegui.imaging.strips import enlarged_rows, for_strips
from sparsegui.kernels import kernel

SAMPLES, CELLS = 256, 32  # along the longer side
SHIFT_BLUR = 6  # cells: a fifth of the picture, too wide to be seen as a halo
SHIFT_STEPS, SHIFT_DAMPING = 8, 0.2
BASE_BLUR, BASE_EDGE = 3, 20  # samples; levels of contrast that count as an outline
TOE, SHOULDER, TOP = 30.0, 150.0, 245.0  # levels
STRAYS = 0.001


def make_room(picture: Array) -> None:
    """In place. Shift wide areas, and then bend the ends of the scale for what still sticks out.

    Only a base layer is bent, which a guided filter (He, Sun and Tang 2010) parts from the detail.
    """
    step = max(1, round(max(picture.shape[:2]) / SAMPLES))
    rows, columns = (
        np.minimum(np.arange(0, side, step) + step // 2, side - 1) for side in picture.shape[:2]
    )
    samples = luma(picture.take(rows, axis=0).take(columns, axis=1))
    shift = _wide_shift(samples)
    brightness = samples + shift
    mean = blur(brightness, BASE_BLUR)
    variance = (blur(brightness**2, BASE_BLUR) - mean**2).clip(0)
    slope = variance / (variance + BASE_EDGE**2)
    slope, offset = blur(slope, BASE_BLUR), blur(mean - slope * mean, BASE_BLUR)
    low, high = np.quantile(slope * brightness + offset, [STRAYS, 1 - STRAYS]).tolist()
    top = max(TOP, 2 * WHITE - high)
    lift = 1 / TOE - 1 / (TOE - min(low, 0))
    drop = 1 / (top - SHOULDER) - 1 / (high - SHOULDER) if high > WHITE else 0.0
    fields = np.dstack([shift, slope, offset + slope * shift])

    def mend(rows: slice) -> None:
        large = np.ascontiguousarray(enlarged_rows(fields, step, rows, picture.shape[1]))
        _bend(np.atleast_3d(picture[rows]), luma(picture[rows]), large, lift, drop)

    for_strips(mend, len(picture))


def _wide_shift(grey: Array) -> Array:
    cell = max(1, round(max(grey.shape) / CELLS))
    shift = np.zeros_like(shrink(grey, cell))
    for _ in range(SHIFT_STEPS):
        shifted = grey + cv2.resize(shift, grey.shape[::-1])
        lost = shifted.clip(0, WHITE) - shifted
        amount, share = (
            blur(shrink(each, cell), SHIFT_BLUR)
            for each in (lost, (np.abs(lost) > 0.5).astype(np.float32))
        )
        shift += amount / (share + SHIFT_DAMPING)
    return cv2.resize(shift, grey.shape[::-1], interpolation=cv2.INTER_CUBIC)


@kernel()
def _bend(picture: Array, brightness: Array, fields: Array, lift: float, drop: float) -> None:
    for y, x in np.ndindex(brightness.shape):
        change, base = fields[y, x, 0], fields[y, x, 1] * brightness[y, x] + fields[y, x, 2]
        if base > SHOULDER:
            change += (base - SHOULDER) * (1 / (1 + drop * (base - SHOULDER)) - 1)
        elif base < TOE:
            change += (base - TOE) * (1 / (1 + lift * (TOE - base)) - 1)
        for channel in range(picture.shape[2]):
            picture[y, x, channel] += change
