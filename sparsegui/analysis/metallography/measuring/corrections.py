"""Applying the user's strokes to numbered grains or particles."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from scipy import ndimage

from sparsegui.analysis.metallography.markup import Correction, Points
from sparsegui.analysis.metallography.measuring.segmentation import (
    GROUND,
    PackedLabels,
    Segmentation,
)
from sparsegui.arrays import Array

REACH, LEAST_REACH = 0.25, 3  # a cut may stop this far short: of its length, and in pixels
SLIVER = 6  # pixels: a cut makes nothing smaller


def corrected(found: Segmentation, corrections: Sequence[Correction]) -> Segmentation:
    """The segmentation with the corrections applied in their order, and numbered without gaps."""
    if not (corrections and found.objects):
        return found
    objects, classes = found.objects.labels.astype(np.int32), found.classes.labels.copy()
    cuts = np.zeros(objects.shape, bool)  # two that meet may divide what neither does alone
    for each in corrections:
        points = _lengthened(each.points, objects) if each.action == "cut" else each.points
        line = _drawn(points, objects.shape)
        touched = np.setdiff1d(objects[line], [0])
        if each.action == "cut":
            cuts |= line
            for number in touched:
                _divide(objects, number, cuts)
        elif len(touched):
            inside = np.isin(objects, touched)
            objects[inside], cuts[inside] = touched[0] if each.action == "join" else 0, False
            if each.action == "drop":
                classes[inside] = GROUND
    used = np.bincount(objects.ravel()) > 0
    used[0] = False
    numbered = PackedLabels.of(np.cumsum(used, dtype=np.int32)[objects])
    return replace(found, classes=PackedLabels.of(classes), objects=numbered)


def _drawn(points: Points, shape: tuple[int, ...]) -> Array:
    line = np.zeros(shape, np.uint8)
    pixels = np.floor([points[0], *points]).clip(-1e6, 1e6).astype(np.int32)
    cv2.polylines(line, [pixels], False, (1,))
    return line.view(bool)


def _lengthened(points: Points, objects: Array) -> Points:
    """A loop is closed. Otherwise each end is carried on to a boundary that is just ahead of it."""
    length = sum(map(math.dist, points, points[1:]))
    if math.dist(points[0], points[-1]) < REACH * length / 2:
        return *points, points[0]
    return _tip(points, objects), *points, _tip(points[::-1], objects)


def _tip(points: Points, objects: Array) -> tuple[float, float]:
    """Of the start. It goes on by a share of its own run in that grain, so an overrun cuts none."""

    def run(path: Array) -> int:
        met = ndimage.map_coordinates(objects, np.floor(path).T[::-1], order=0)
        return int(np.argmax(met != met[0]))

    along = np.cumsum([0, *map(math.dist, points, points[1:])])
    steps = np.arange(min(along[-1], sum(objects.shape)) + 1)
    path = np.column_stack([np.interp(steps, along, each) for each in np.transpose(points)])
    reach = max(LEAST_REACH, round(REACH * (run(path) or len(path))))
    heading = path[0] - path[min(reach, len(path) - 1)]
    ahead = path[0] + np.arange(reach + 2)[:, None] * heading / (np.linalg.norm(heading) or 1)
    x, y = ahead[run(ahead)]
    return x, y


def _divide(objects: Array, number: int, cuts: Array) -> None:
    left, top, width, height = cv2.boundingRect((objects == number).view(np.uint8))
    window = np.s_[top : top + height, left : left + width]
    inside = objects[window] == number
    pieces, _ = ndimage.label(inside & ~cuts[window])
    kept = np.bincount(pieces.ravel()) >= SLIVER
    kept[0] = False
    if kept.sum() > 1:
        _, nearest = ndimage.distance_transform_edt(~kept[pieces], return_indices=True)
        objects[window][inside] = objects.max() + pieces[tuple(nearest)][inside]
