"""Resampling a frame with the eight-tap Lanczos filter.

A slight turn splits into a pass along rows and one along columns (Catmull and Smith 1980): 16 taps
a pixel where OpenCV's warp takes 64.
"""

from typing import Any

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import Shape, warp
from sparsegui.kernels import kernel
from sparsegui.parallel import chunks, parallel_map
from sparsegui.sparse.lanes import item, load_quad, multiply_add, splat_quad, store

STEEPEST = 0.1  # the tangent of the largest turn that two passes resample as well as one
TAPS, BEFORE = 8, 3
PHASE_BITS, FRACTION_BITS = 8, 32  # positions are fixed-point numbers
TILE_ROWS, TILE_COLUMNS = 128, 128

_OFFSETS = np.arange(TAPS) - BEFORE - np.arange(1 << PHASE_BITS)[:, None] / (1 << PHASE_BITS)
_SHAPES = np.sinc(_OFFSETS) * np.sinc(_OFFSETS / (TAPS / 2))
WEIGHTS = (_SHAPES / _SHAPES.sum(axis=1, keepdims=True)).astype(np.float32)


def lanczos_warp(image: Array, transform: Array, shape: Shape) -> Array:
    """As `geometry.warp`, for uint8, uint16 or float32 of one or three channels."""
    if abs(transform[1, 0]) > STEEPEST * transform[1, 1]:
        return warp(image, transform, shape, cv2.INTER_LANCZOS4)
    result = np.empty((*shape, *image.shape[2:]), image.dtype)
    source, channels = np.ascontiguousarray(image).reshape(len(image), -1), image[0, 0].size
    white = 0.0 if image.dtype.kind == "f" else float(np.iinfo(image.dtype).max)

    def fill(rows: slice) -> None:
        strip = result[rows].reshape(-1, shape[1] * channels)
        _fill_strip(source, channels, transform.astype(float), WEIGHTS, white, rows.start, strip)

    list(parallel_map(fill, chunks(shape[0], TILE_ROWS)))
    return result


@kernel(forceinline=True)
def _fixed(position: float) -> int:
    """Rounded to the nearest phase once its low bits are dropped."""
    return int(np.floor((position + 0.5 / (1 << PHASE_BITS)) * (1 << FRACTION_BITS)))


@kernel(forceinline=True)
def _filtered(values: Array, start: int, stride: int, position: int, weights: Array) -> Any:
    phase = (position >> (FRACTION_BITS - PHASE_BITS)) & ((1 << PHASE_BITS) - 1)
    at, total = start + ((position >> FRACTION_BITS) - BEFORE) * stride, splat_quad(0)
    for tap in range(TAPS):
        weight = splat_quad(item(weights, phase * TAPS + tap))
        total = multiply_add(weight, load_quad(values, at + tap * stride), total)
    return total


@kernel(forceinline=True)
def _read_row(source: Array, channels: int, y: int, first: int, count: int, line: Array) -> None:
    """`count` pixels as floats, the border repeated outward."""
    height, length = source.shape
    start = min(max(y, 0), height - 1) * length
    if first >= 0 and (first + count) * channels <= length:
        for at in range(count * channels):
            line[np.uint64(at)] = item(source, start + first * channels + at)
        return
    for pixel in range(count):
        nearest = start + min(max((first + pixel) * channels, 0), length - channels)
        for channel in range(channels):
            line[pixel * channels + channel] = item(source, nearest + channel)


@kernel(error_model="numpy")
def _fill_strip(
    source: Array,
    channels: int,
    transform: Array,
    weights: Array,
    white: float,
    top: int,
    strip: Array,
) -> None:
    """Values are rounded and held between 0 and `white`, unless that is 0."""
    (xx, xy, x0), (yx, yy, y0) = transform[0], transform[1]
    # A source row y crosses the result's column X at x = along · X + lean · y + shift.
    lean = xy / yy
    along, shift = xx - lean * yx, x0 - lean * y0
    step_along, step_down = int(along * (1 << FRACTION_BITS)), int(yx * (1 << FRACTION_BITS))
    depth = int(yy * len(strip) + abs(yx) * TILE_COLUMNS) + TAPS + 3
    reach, stride = int(along * TILE_COLUMNS) + TAPS + 3, TILE_COLUMNS * channels + 4
    line = np.zeros(max(reach, TILE_COLUMNS) * channels + 4, np.float32)
    crossings, width = np.zeros(depth * stride, np.float32), strip.shape[1] // channels
    for left in range(0, width, TILE_COLUMNS):
        count = min(TILE_COLUMNS, width - left)
        highest = int(np.floor(yy * top + y0 + min(yx * left, yx * (left + count)))) - BEFORE - 1
        for row in range(depth):
            x = along * left + lean * (highest + row) + shift
            first = int(np.floor(x)) - BEFORE
            _read_row(source, channels, highest + row, first, reach, line)
            position = _fixed(x - first)
            for column in range(count):
                pixel = _filtered(line, 0, channels, position + column * step_along, weights)
                store(crossings, row * stride + column * channels, pixel)
        for row in range(len(strip)):
            position = _fixed(yx * left + yy * (top + row) + y0 - highest)
            for column in range(count):
                at = column * channels
                pixel = _filtered(crossings, at, stride, position + column * step_down, weights)
                store(line, at, pixel)
            for at in range(count * channels):
                value = item(line, at)
                if white:
                    value = min(max(value + np.float32(0.5), np.float32(0)), np.float32(white))
                strip[row, np.uint64(left * channels + at)] = value
