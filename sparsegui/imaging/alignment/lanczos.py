"""Resampling a frame with the eight-tap Lanczos filter.

A slight turn or tilt splits into a pass along rows and one along columns (Catmull and Smith 1980):
16 taps a pixel where OpenCV's warp takes 64.
"""

from typing import Any

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import Shape, corners, tangent, warp
from sparsegui.imaging.alignment.projection import project
from sparsegui.kernels import kernel
from sparsegui.parallel import chunks, parallel_map
from sparsegui.sparse.lanes import (
    WIDE,
    item,
    load_quad,
    load_wide,
    multiply_add,
    splat_quad,
    splat_wide,
    store,
)

STEEPEST = 0.1  # the tangent of the largest turn that two passes resample as well as one
MOST_BENT = 3e-4  # change of scale a pixel: a parabola is then right to 0.01 px across a tile
TAPS, BEFORE = 8, 3
PHASE_BITS, FRACTION_BITS = 8, 32  # positions are fixed-point numbers
TILE_ROWS, TILE_COLUMNS = 128, 128

_OFFSETS = np.arange(TAPS) - BEFORE - np.arange(1 << PHASE_BITS)[:, None] / (1 << PHASE_BITS)
_SHAPES = np.sinc(_OFFSETS) * np.sinc(_OFFSETS / (TAPS / 2))
WEIGHTS = (_SHAPES / _SHAPES.sum(axis=1, keepdims=True)).astype(np.float32)


def lanczos_warp(image: Array, transform: Array, shape: Shape) -> Array:
    """As `geometry.warp`, for uint8, uint16 or float32 of one or three channels."""
    if not _splits_in_two(transform, shape):
        return warp(image, transform, shape, cv2.INTER_LANCZOS4)
    result = np.empty((*shape, *image.shape[2:]), image.dtype)
    source, channels = np.ascontiguousarray(image).reshape(len(image), -1), image[0, 0].size
    white = 0.0 if image.dtype.kind == "f" else float(np.iinfo(image.dtype).max)
    matrix = np.array(transform, float, order="C")

    def fill(rows: slice) -> None:
        strip = result[rows].reshape(-1, shape[1] * channels)
        _fill_strip(source, channels, matrix, WEIGHTS, white, rows.start, strip)

    list(parallel_map(fill, chunks(shape[0], TILE_ROWS)))
    return result


def _splits_in_two(transform: Array, shape: Shape) -> bool:
    depths = corners(shape) @ transform[2, :2] + transform[2, 2]
    if np.abs(transform[2, :2]).max() >= MOST_BENT * depths.min():
        return False
    slopes = (tangent(transform, corner) for corner in corners(shape))
    return all(abs(each[1, 0]) < STEEPEST * min(each[0, 0], each[1, 1]) for each in slopes)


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


@kernel(error_model="numpy", forceinline=True)
def _along(transform: Array, column: float, y: float) -> float:
    """The x at which the source's row y crosses a column of the result."""
    level = transform[1, 0] * column + transform[1, 2]
    depth = transform[2, 0] * column + transform[2, 2]
    row = (y * depth - level) / (transform[1, 1] - y * transform[2, 1])
    return project(transform, column, row)[0]


@kernel(forceinline=True)
def _parabola(start: float, middle: float, end: float, count: int) -> tuple[int, int, int]:
    """A position, its step and the step's step: within a tile, perspective bends no more."""
    bend = 4 * (start - 2 * middle + end) / count**2
    step = (end - start) / count - bend * (count - 1) / 2
    return _fixed(start), round(step * (1 << FRACTION_BITS)), round(bend * (1 << FRACTION_BITS))


@kernel(forceinline=True)
def _mix_rows(rows: Array, stride: int, position: int, weights: Array, line: Array) -> None:
    """Without a turn, a whole row has the same weights."""
    phase = (position >> (FRACTION_BITS - PHASE_BITS)) & ((1 << PHASE_BITS) - 1)
    start = ((position >> FRACTION_BITS) - BEFORE) * stride
    for at in range(0, stride, WIDE):
        total = splat_wide(0)
        for tap in range(TAPS):
            weight = splat_wide(item(weights, phase * TAPS + tap))
            total = multiply_add(weight, load_wide(rows, start + tap * stride + at), total)
        store(line, at, total)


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
    stride, width = TILE_COLUMNS * channels + WIDE, strip.shape[1] // channels
    line, crossings = np.zeros(stride, np.float32), np.zeros(0, np.float32)
    for left in range(0, width, TILE_COLUMNS):
        count, bottom = min(TILE_COLUMNS, width - left), top + len(strip)
        middle, right = left + count / 2, left + count
        upper = min(project(transform, left, top)[1], project(transform, right, top)[1])
        lower = max(project(transform, left, bottom)[1], project(transform, right, bottom)[1])
        highest, depth = int(np.floor(upper)) - BEFORE - 1, int(lower - upper) + TAPS + 3
        if len(crossings) < depth * stride:
            crossings = np.zeros((depth + TAPS) * stride, np.float32)
        for row in range(depth):
            y = highest + row
            x, end = _along(transform, left, y), _along(transform, right, y)
            first, reach = int(np.floor(x)) - BEFORE, int(end - x) + TAPS + 3
            if len(line) < reach * channels + 4:
                line = np.zeros(2 * reach * channels, np.float32)
            _read_row(source, channels, y, first, reach, line)
            halfway = _along(transform, middle, y)
            position, step, bend = _parabola(x - first, halfway - first, end - first, count)
            for column in range(count):
                pixel = _filtered(line, 0, channels, position, weights)
                store(crossings, row * stride + column * channels, pixel)
                position, step = position + step, step + bend
        for row in range(len(strip)):
            start = project(transform, left, top + row)[1] - highest
            halfway = project(transform, middle, top + row)[1] - highest
            end = project(transform, right, top + row)[1] - highest
            position, step, bend = _parabola(start, halfway, end, count)
            if step == bend == 0:
                _mix_rows(crossings, stride, position, weights, line)
            else:
                for column in range(count):
                    at = column * channels
                    store(line, at, _filtered(crossings, at, stride, position, weights))
                    position, step = position + step, step + bend
            for at in range(count * channels):
                value = item(line, at)
                if white:
                    value = min(max(value + np.float32(0.5), np.float32(0)), np.float32(white))
                strip[row, np.uint64(left * channels + at)] = value
