"""Transforms are 3×3 matrices that take a point (x, y, 1) of the result to a source's pixels.

With perspective the third coordinate changes too, and divides the other two: use `apply`.
"""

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
    unsure: bool = False  # the user should check it, and may need to align by points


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


def apply(transform: Array, points: Array) -> Array:
    """Where points, with x and y on their last axis, are taken."""
    moved = points @ transform[:, :2].T + transform[:, 2]
    return np.asarray(moved[..., :2] / moved[..., 2:])


def has_perspective(transform: Array) -> bool:
    return bool(transform[2, :2].any())


def tangent(transform: Array, point: Array) -> Array:
    """The affine transform that agrees with this one around a point."""
    if not has_perspective(transform):
        return np.asarray(transform / transform[2, 2])
    moved, affine = apply(transform, point), np.eye(3)
    depth = transform[2, :2] @ point + transform[2, 2]
    affine[:2, :2] = (transform[:2, :2] - moved[:, None] * transform[2, :2]) / depth
    affine[:2, 2] = moved - affine[:2, :2] @ point
    return affine


def scale_of(transform: Array, shape: Shape = (1, 1)) -> float:
    """Source pixels to one of the result. In perspective, that is at the middle of `shape`."""
    (xx, xy), (yx, yy) = tangent(transform, centre(shape))[:2, :2]
    return float(np.sqrt(abs(xx * yy - xy * yx)))


def centre(shape: Shape) -> Array:
    return (np.array(shape[::-1]) - 1) / 2


def corners(shape: Shape) -> Array:
    right, bottom = shape[1] - 1, shape[0] - 1
    return np.array([[0, 0], [right, 0], [right, bottom], [0, bottom]], float)


def largest_move(transform: Array, shape: Shape) -> float:
    points = corners(shape)
    return float(np.linalg.norm(apply(transform, points) - points, axis=1).max())


def describe(transform: Array, shape: Shape) -> tuple[float, float, float]:
    """The centre's shift in pixels, its turn in degrees and its change of scale in per cent."""
    middle = centre(shape)
    shift = np.linalg.norm(apply(transform, middle) - middle)
    (xx, xy), (yx, yy) = tangent(transform, middle)[:2, :2]
    turn = np.degrees(np.arctan2(yx - xy, xx + yy))
    return float(shift), float(abs(turn)), abs(scale_of(transform, shape) - 1) * 100


def warp(
    image: Array,
    transform: Array,
    shape: Shape,
    interpolation: int = cv2.INTER_LINEAR,
    border: int = cv2.BORDER_REPLICATE,
) -> Array:
    """Sample `image` at the transformed pixels of a frame of `shape`."""
    flags = interpolation | cv2.WARP_INVERSE_MAP
    if has_perspective(transform):
        return cv2.warpPerspective(image, transform, shape[::-1], flags=flags, borderMode=border)
    return cv2.warpAffine(image, transform[:2], shape[::-1], flags=flags, borderMode=border)


def footprint(source: Shape, transform: Array, shape: Shape) -> Array:
    """Which pixels of a frame of `shape` the source reaches."""
    ones = np.ones(source, np.uint8)
    return warp(ones, transform, shape, cv2.INTER_NEAREST, cv2.BORDER_CONSTANT) > 0


def common_area(transforms: Sequence[Array], shapes: Sequence[Shape]) -> Box:
    """Left, top, width and height of an upright rectangle that every source covers."""
    lows, highs = [], []
    for transform, shape in zip(transforms, shapes, strict=True):
        # The two middle corner positions on each axis bound a rectangle inside the turned frame.
        ordered = np.sort(apply(np.linalg.inv(transform), corners(shape)), axis=0)
        lows.append(ordered[1])
        highs.append(ordered[2])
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
