"""Narrowing each stroke to the thing under it, where the brush was wider than that.

Such a stroke holds something that runs all along it and is rare beside it, and otherwise looks
like its flanks. A stroke amid a texture looks like its flanks throughout, and stays as it is.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from skimage.morphology import skeletonize

from sparsegui.analysis.metallography.mapping.looks import (
    Window,
    disc,
    distance_to,
    looks_in,
    strokes_of,
)
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur
from sparsegui.imaging.image import UNLABELLED

FLANK = 5  # pixels
FEWEST_PIXELS = 12
SMOOTHING = 0.8
PEAK = 0.95  # the quantile of a stroke's pixels that stands for the thing
FAINT = 0.2  # of the thing's contrast: less is the ground
ALONG = 0.7  # the least share of a stroke that has the thing within reach
SPILT = 0.15  # the least share of a stroke that lies on the ground
CLEAR, LIKELY = (2.0, 0.15), (1.2, 0.03)  # ratio and gap of its shares in and beside it
THIN_PHASE = 0.3  # where this share of a phase is clearly too wide, the likely is narrowed too
PLAIN = 0.6  # the least contrast, in SDs of the picture
ABOVE_NOISE = 1.5
SAME_LOOK = 0.3  # of the thing's contrast


@dataclass(frozen=True)
class Snapped:
    """`taught` is to learn from: what was spilt has the phase that it looks like, if any.

    `meant` overrules a map: what was spilt is left out, and where a stroke bridges a gap in the
    thing, its centre line stays.
    """

    taught: Array
    meant: Array


@dataclass(frozen=True)
class _Spill:
    """`thing` and `ground` are parts of the stroke; the rest of it lies in gaps."""

    thing: Array
    ground: Array
    ground_look: Array
    contrast: float
    clear: bool


def snapped(labels: Array, levels: Array, tints: Array | None) -> Snapped:
    found: list[tuple[int, Window, Array, _Spill]] = []
    areas, least = np.zeros((2, UNLABELLED)), PLAIN * float(levels[::7, ::7].std())
    for phase, window, stroke in strokes_of(labels, FLANK + 2):
        looks = np.atleast_3d(blur(looks_in(levels, tints, window), SMOOTHING))
        if judged := _spill(stroke, labels[window] == UNLABELLED, looks, least):
            found.append((phase, window, stroke, judged))
        areas[int(bool(judged and judged.clear)), phase] += stroke.sum()
    thin = areas[1] > THIN_PHASE * areas.sum(axis=0)
    spills = [(at, stroke, each) for phase, at, stroke, each in found if each.clear or thin[phase]]
    if not spills:
        return Snapped(labels, labels)
    taught, meant = labels.copy(), labels.copy()
    for window, stroke, spill in spills:
        taught[window][stroke & ~spill.thing] = UNLABELLED
        bridges = skeletonize(stroke) & ~spill.ground
        if bridges[~spill.thing].any():
            bridges = cv2.dilate(bridges.view(np.uint8), np.ones((2, 2), np.uint8)) > 0
        meant[window][stroke & ~spill.thing & ~(bridges & ~spill.ground)] = UNLABELLED
    usual = _usual_looks(taught, levels, tints)
    for window, _, spill in spills:
        away = {at: np.linalg.norm(look - spill.ground_look) for at, look in usual.items()}
        if away[nearest := min(away, key=lambda at: away[at])] < SAME_LOOK * spill.contrast:
            taught[window][spill.ground] = nearest
    return Snapped(taught, meant)


def _spill(stroke: Array, free: Array, looks: Array, least: float) -> _Spill | None:
    flank = free & (distance_to(stroke) <= FLANK)
    if min(flank.sum(), stroke.sum()) < FEWEST_PIXELS:
        return None
    ground_look = np.median(looks[flank], axis=0)
    towards = looks[stroke].mean(axis=0) - ground_look
    heights = (looks - ground_look) @ (towards / (np.linalg.norm(towards) + 1e-9))
    if (contrast := float(np.quantile(heights[stroke], PEAK))) <= least:
        return None
    depth = distance_to(~np.pad(stroke, 1))[1:-1, 1:-1]
    radius, high = float(np.quantile(depth[stroke], PEAK)), heights > contrast / 2
    inside = max(high[stroke].mean(), high[depth > radius / 2].mean())
    likely, clear = (
        inside > max(ratio * high[flank].mean(), high[flank].mean() + more)
        for ratio, more in (LIKELY, CLEAR)
    )
    if not likely or np.mean(heights[stroke] < FAINT * contrast) < SPILT:
        return None
    # A line's edge is at half its own height, however faint it is beside the others.
    peaks = cv2.dilate(heights, disc(3)).clip(None, contrast)
    noise = 3 * np.median(np.abs(heights[flank]))
    thing = (
        stroke & (heights > peaks / 2) & (peaks > min(contrast / 2, max(FAINT * contrast, noise)))
    )
    near = distance_to(thing) <= 1.5 * radius
    if not thing.any() or near[stroke].mean() < ALONG:
        return None
    clear &= np.mean(distance_to(high & stroke)[stroke] <= 1.5 * radius) >= ALONG
    clear &= contrast > ABOVE_NOISE * noise
    enclosed = cv2.morphologyEx(np.pad(thing, 3).view(np.uint8), cv2.MORPH_CLOSE, disc(2))
    thing = stroke & (enclosed[3:-3, 3:-3] > 0)
    return _Spill(thing, stroke & near & ~thing, ground_look, contrast, bool(clear))


def _usual_looks(labels: Array, levels: Array, tints: Array | None) -> dict[int, Array]:
    places = np.nonzero(labels != UNLABELLED)
    looks = np.column_stack([levels[places], *([] if tints is None else [tints[places]])])
    phases = labels[places]
    return {int(at): np.median(looks[phases == at], axis=0) for at in np.unique(phases)}
