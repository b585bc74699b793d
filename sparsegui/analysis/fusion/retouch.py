"""Brushing a source's own pixels into a result."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np

from sparsegui.analysis.fusion.handwork import Retouch
from sparsegui.analysis.fusion.pipeline import FusionResult
from sparsegui.analysis.fusion.scene import Frame
from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import apply, scale_of
from sparsegui.imaging.strips import with_margin
from sparsegui.imaging.tones import LEVELS, histogram, tone_curve, whole_levels
from sparsegui.progress import Progress, reporting, silent

SOFT_RIM = 0.35  # of the brush's radius
TONE_MARGIN = 12  # pixels

Touches = Sequence[tuple[int, Retouch]]
"""Strokes in order, each with the number of its source."""


def touch_on(
    result: FusionResult, source: int, points: Array, width: float, restores: bool
) -> Retouch:
    """From a stroke on the result, where (0, 0) is the first pixel's centre."""
    transform = result.scene.placement.transforms[source]
    moved, scale = apply(transform, points), scale_of(transform, result.scene.shape)
    return Retouch(tuple(map(tuple, moved.round(2).tolist())), width * scale, restores)


def retouch(
    fused: FusionResult,
    touches: Touches,
    progress: Progress = silent,
    start: FusionResult | None = None,
) -> FusionResult:
    """`start` is `fused` with the strokes before these, which saves doing those again."""
    result, scene = start or fused, fused.scene
    if not touches:
        return result
    image, source_map = result.image.copy(), result.source_map.copy()
    doubtful = None if result.doubtful is None else result.doubtful.copy()
    painted = np.zeros(source_map.shape, bool) if result.painted is None else result.painted.copy()
    frame_of = lru_cache(2)(scene.frame)
    for source, touch in reporting(touches, progress, "Retouching"):
        window, share = _coverage(touch, scene.placement.transforms[source], scene.shape)
        if not share.size:
            continue
        paint = fused.image[window]
        if not touch.restores:
            part = frame_of(source).part(window)
            levels = part.levels()
            if scene.mode.mixes_exposures:
                levels = np.interp(levels, LEVELS, _tones(fused, frame_of(source), window))
            paint = scene.to_output(levels)
            share = share if part.opacity is None else share * part.opacity
        target, weight = np.atleast_3d(image[window]), share[..., None].astype(float)
        mixed = (1 - weight) * target + weight * np.atleast_3d(paint)
        target[:] = mixed if image.dtype.kind == "f" else np.rint(mixed)
        rows, columns = np.nonzero(share > 0.5)
        cells = (rows + window[0].start) // fused.cell, (columns + window[1].start) // fused.cell
        source_map[cells] = fused.source_map[cells] if touch.restores else source
        painted[cells] = not touch.restores
        if doubtful is not None and fused.doubtful is not None:
            doubtful[cells] = fused.doubtful[cells] & touch.restores
    pairs = zip(fused.channels, result.channels, strict=True)
    channels = tuple(retouch(plain, touches, progress, latest) for plain, latest in pairs)
    result = replace(result, source_map=source_map, doubtful=doubtful, painted=painted)
    return replace(result, image=image, channels=channels)


def _tones(fused: FusionResult, frame: Frame, window: tuple[slice, slice]) -> Array:
    """The curve from a bracket's frame to the result around a stroke."""
    rows, columns = (with_margin(each, TONE_MARGIN)[0] for each in window)
    greys = (
        frame.part((rows, columns)).grey(),
        fused.scene.grey_of_output(fused.image[rows, columns]),
    )
    return tone_curve(*(histogram(whole_levels(each)) for each in greys))


def _coverage(
    touch: Retouch, transform: Array, shape: tuple[int, int]
) -> tuple[tuple[slice, slice], Array]:
    """The part of the result that a stroke reaches, and how fully, from 0 to 1."""
    points = apply(np.linalg.inv(transform), np.array(touch.points))
    points, radius = np.rint(points).astype(np.int32), touch.width / scale_of(transform, shape) / 2
    reach, size = int(radius) + 1, np.array(shape[::-1])
    # The line may run outside the picture and still reach into it.
    low = (points.min(axis=0) - reach).clip(-reach, size)
    high = (points.max(axis=0) + reach + 1).clip(1, size + reach)
    canvas = np.ones(np.maximum(high - low, 1)[::-1], np.uint8)
    cv2.polylines(canvas, [(np.vstack([points[:1], points]) - low).astype(np.int32)], False, (0,))
    (left, top), (right, bottom) = low.clip(0), np.minimum(high, size)
    distance = cv2.distanceTransform(canvas, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    distance = distance[top - low[1] : bottom - low[1], left - low[0] : right - low[0]]
    inside = ((radius - distance) / (SOFT_RIM * radius)).clip(0, 1)
    return np.s_[top:bottom, left:right], inside * inside * (3 - 2 * inside)
