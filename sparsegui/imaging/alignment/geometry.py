"""Transforms are 3×3 matrices that take a point (x, y, 1) of the result to a source's pixels."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.arrays import Array, Box
from sparsegui.errors import InputError

Shape = tuple[int, int]
Point = tuple[float, float]
PointPair = tuple[Point, Point]
"""One spot as (x, y) in the first source and in the second; (0, 0) is the first pixel's centre."""


@dataclass(frozen=True)
class Placement:
    """Where the result lies: at `origin` (x, y) in the source `reference`, pixel for pixel."""

    reference: int
    origin: tuple[int, int]
    shape: Shape
    transforms: tuple[Array, ...]
    notes: tuple[str, ...] = ()
    cropped: bool = True  # to what every source covers


def similarity(scale: float = 1, turn: float = 0, x: float = 0, y: float = 0) -> Array:
    """Scale and turn (in radians) about the origin, then shift."""
    cosine, sine = scale * np.cos(turn), scale * np.sin(turn)
    return np.array([[cosine, -sine, x], [sine, cosine, y], [0, 0, 1]])


def zoom(factor: float) -> Array:
    """From a reduced image's pixels to those of the image `factor` times its size."""
    return similarity(factor, 0, (factor - 1) / 2, (factor - 1) / 2)


def about_centre(transform: Array, shape: Shape) -> Array:
    x, y = (shape[1] - 1) / 2, (shape[0] - 1) / 2
    return np.asarray(similarity(x=x, y=y) @ transform @ similarity(x=-x, y=-y))


def fitted(shape: Sequence[int], source: Sequence[int], scale: float | None = None) -> Array:
    """Centre a source on a frame of `shape`, at `scale` or else as large as fits."""
    scale = scale or max(source[0] / shape[0], source[1] / shape[1])
    x, y = ((source[axis] - 1 - scale * (shape[axis] - 1)) / 2 for axis in (1, 0))
    return similarity(scale, 0, x, y)


def scale_of(transform: Array) -> float:
    return float(np.hypot(transform[0, 0], transform[1, 0]))


def corners(shape: Shape) -> Array:
    right, bottom = shape[1] - 1, shape[0] - 1
    return np.array([[0, right, right, 0], [0, 0, bottom, bottom], [1, 1, 1, 1]], float)


def largest_move(transform: Array, shape: Shape) -> float:
    return float(np.linalg.norm((transform - np.eye(3)) @ corners(shape), axis=0).max())


def describe(transform: Array, shape: Shape) -> tuple[float, float, float]:
    """The centre's shift in pixels, the turn in degrees and the change of scale in per cent."""
    shift = np.linalg.norm((transform - np.eye(3)) @ corners(shape).mean(axis=1))
    turn = np.degrees(np.arctan2(transform[1, 0], transform[0, 0]))
    return float(shift), float(abs(turn)), abs(scale_of(transform) - 1) * 100


def warp(
    image: Array, transform: Array, shape: Shape, interpolation: int = cv2.INTER_LINEAR
) -> Array:
    """Sample `image` at the transformed pixels of a frame of `shape`."""
    flags = interpolation | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(
        image, transform[:2], shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE
    )


def footprint(source: Shape, transform: Array, shape: Shape) -> Array:
    """Which pixels of a frame of `shape` the source reaches."""
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(np.ones(source, np.uint8), transform[:2], shape[::-1], flags=flags) > 0


def common_area(transforms: Sequence[Array], shapes: Sequence[Shape]) -> Box:
    """Left, top, width and height of an upright rectangle that every source covers."""
    lows, highs = [], []
    for transform, shape in zip(transforms, shapes, strict=True):
        # The two middle corner positions on each axis bound a rectangle inside the turned frame.
        ordered = np.sort((np.linalg.inv(transform) @ corners(shape))[:2], axis=1)
        lows.append(ordered[:, 1])
        highs.append(ordered[:, 2])
    left, top = np.ceil(np.max(lows, axis=0) - 0.25).astype(int).tolist()
    right, bottom = np.floor(np.min(highs, axis=0) + 0.25).astype(int).tolist()
    return left, top, right - left + 1, bottom - top + 1


def from_points(pairs: Sequence[PointPair]) -> Array:
    """The least-squares similarity that takes each pair's first point to its second."""
    points = np.asarray(pairs, float).reshape(-1, 2, 2) @ np.array([1, 1j])
    if len(points) < 2 or not np.isfinite(points).all() or points.std(axis=0).min() < 1:
        raise InputError("Aligning by points needs two or more pairs, on different spots.")
    design = np.column_stack([points[:, 0], np.ones(len(points))])
    (factor, shift), *_ = np.linalg.lstsq(design, points[:, 1])
    misfit = np.abs(design @ [factor, shift] - points[:, 1]).max()
    if misfit > 0.25 * points[:, 1].std():
        raise InputError("The clicked points disagree; check that each pair marks the same spot.")
    return similarity(abs(factor), np.angle(factor), shift.real, shift.imag)
