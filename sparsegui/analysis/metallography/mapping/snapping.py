"""Narrowing each stroke to the thing under it, where the brush was wider than that.

Such a stroke holds something that runs all along it and is rare beside it, and otherwise looks
like its flanks. A stroke amid a texture looks like its flanks throughout, and stays as it is.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from skimage.morphology import skeletonize

from sparsegui.analysis.metallography.mapping.looks import (
    distance_to,
    looks_in,
    strokes_of,
)
from sparsegui.arrays import Array, Window
from sparsegui.imaging.filters import blur, disc
from sparsegui.imaging.image import UNLABELLED
from sparsegui.progress import Pause

FLANK = 5  # pixels
FEWEST_PIXELS = 12
SMOOTHING = 0.8
PEAK = 0.95  # the quantile of a stroke's pixels that stands for the thing
FAINT = 0.2  # of the thing's contrast: less is the ground
ALONG = 0.7  # the least share of a stroke that has the thing within reach
SPILT = 0.15  # the least share of a stroke that lies on the ground
RARER, RARER_BY = 2.0, 0.15  # the ratio and the gap between its shares in a stroke and beside it
THIN_PHASE = 0.3  # of a phase's painted area
PLAIN = 0.6  # the least contrast, in SDs of the picture
ABOVE_NOISE = 1.5
LONG = 2.0  # widths, for a stroke that is no dab
SAME_LOOK = 0.3  # of the thing's contrast


@dataclass(frozen=True)
class Snapped:
    """`taught` is to learn from: what was spilt has the phase that it looks like, if any.

    `meant` overrules a map: what was spilt is left out, and where a stroke bridges a gap in the
    thing, its centre line stays. `lines` are the phases that were mostly traced along lines.
    """

    taught: Array
    meant: Array
    lines: tuple[int, ...] = ()


@dataclass(frozen=True)
class _Spill:
    """`thing` is the part of the stroke that was meant. `ground` lies under and beside the rest."""

    thing: Array
    ground: Array
    ground_look: Array
    contrast: float
    clear: bool
    long: bool

    def lies_on(self, look: Array) -> bool:
        return bool(np.linalg.norm(look - self.ground_look) < SAME_LOOK * self.contrast)


def snapped(labels: Array, levels: Array, tints: Array | None, pause: Pause) -> Snapped:
    least = PLAIN * float(levels[::7, ::7].std())
    strokes: dict[int, list[tuple[Window, Array, _Spill | None]]] = {}
    for phase, window, stroke in strokes_of(labels, FLANK + 2):
        pause()
        looks = np.atleast_3d(blur(looks_in(levels, tints, window), SMOOTHING))
        judged = _spill(stroke, labels[window] == UNLABELLED, looks, least)
        strokes.setdefault(phase, []).append((window, stroke, judged))
    spills, lines = [], []
    for phase, own in strokes.items():
        wide, area = _too_wide(own), sum(stroke.sum() for _, stroke, _ in own)
        if sum(stroke.sum() for _, stroke, spill in wide if spill.long) > area / 2:
            lines.append(phase)
        spills += wide
    if not spills:
        return Snapped(labels, labels)
    taught, meant = labels.copy(), labels.copy()
    for window, stroke, spill in spills:
        pause()
        taught[window][stroke & ~spill.thing] = UNLABELLED
        meant[window][stroke & ~spill.thing & ~_bridges(stroke, spill.thing)] = UNLABELLED
    usual = _usual_looks(taught, levels, tints)
    for window, _, spill in spills:
        away = {at: np.linalg.norm(look - spill.ground_look) for at, look in usual.items()}
        if spill.lies_on(usual[nearest := min(away, key=lambda at: away[at])]):
            taught[window][spill.ground] = nearest
    return Snapped(taught, meant, tuple(lines))


def _too_wide(
    strokes: list[tuple[Window, Array, _Spill | None]],
) -> list[tuple[Window, Array, _Spill]]:
    """Of one phase's strokes. If many clearly are, so are the others on the same ground."""
    judged = [(window, stroke, spill) for window, stroke, spill in strokes if spill]
    clear = [each for each in judged if each[2].clear]
    if sum(at[1].sum() for at in clear) <= THIN_PHASE * sum(at[1].sum() for at in strokes):
        return clear
    return [at for at in judged if any(known.lies_on(at[2].ground_look) for *_, known in clear)]


def _spill(stroke: Array, free: Array, looks: Array, least: float) -> _Spill | None:
    """It is `clear` only with more than the `least` contrast."""
    flank = free & (distance_to(stroke) <= FLANK)
    if min(flank.sum(), stroke.sum()) < FEWEST_PIXELS:
        return None
    ground_look = np.median(looks[flank], axis=0)
    towards = looks[stroke].mean(axis=0) - ground_look
    heights = (looks - ground_look) @ (towards / (np.linalg.norm(towards) + 1e-9))
    contrast, noise = float(np.quantile(heights[stroke], PEAK)), 3 * np.median(abs(heights[flank]))
    depth = distance_to(~np.pad(stroke, 1))[1:-1, 1:-1]
    radius, high = float(np.quantile(depth[stroke], PEAK)), heights > contrast / 2
    long, nothing = bool(stroke.sum() > LONG * (2 * radius) ** 2), np.zeros_like(stroke)
    if contrast <= min(noise, least):  # it bridges a gap, or its phase is not thin
        return _Spill(nothing, nothing, ground_look, contrast, False, long)
    inside, beside = max(high[stroke].mean(), high[depth > radius / 2].mean()), high[flank].mean()
    if np.mean(heights[stroke] < FAINT * contrast) < SPILT or not (high & stroke).any():
        return None
    clear = (
        inside > max(RARER * beside, beside + RARER_BY)
        and contrast > max(least, ABOVE_NOISE * noise)
        and np.mean(distance_to(high & stroke)[stroke] <= 1.5 * radius) >= ALONG
    )
    # A line's edge is at half its own height, however faint it is beside the others.
    peaks = cv2.dilate(heights, disc(3)).clip(None, contrast)
    thing = (
        stroke & (heights > peaks / 2) & (peaks > np.clip(noise, FAINT * contrast, contrast / 2))
    )
    enclosed = cv2.morphologyEx(np.pad(thing, 3).view(np.uint8), cv2.MORPH_CLOSE, disc(2))
    thing = stroke & (enclosed[3:-3, 3:-3] > 0)
    # A fainter line that branches off is neither thing nor ground.
    plain = np.abs(heights) < FAINT * contrast
    plain &= cv2.morphologyEx(heights, cv2.MORPH_TOPHAT, disc(3)) < max(noise, FAINT * contrast) / 4
    away = distance_to(thing)
    ground = (stroke & (away <= 2)) | ((stroke | flank) & plain & (away <= 1.5 * radius + FLANK))
    gaps = stroke & (away > 1.5 * radius)
    return _Spill(thing, ground & ~thing & ~gaps, ground_look, contrast, bool(clear), long)


def _bridges(stroke: Array, thing: Array) -> Array:
    """The stroke's centre line where nothing lies near it, joined to what does."""
    spine, radius = skeletonize(stroke), distance_to(~np.pad(stroke, 1))[1:-1, 1:-1]
    gaps = spine & (distance_to(thing) > radius) if thing.any() else spine
    if not gaps.any():
        return gaps
    joined = (spine & (distance_to(gaps) <= radius + 1)).view(np.uint8)
    return np.asarray(cv2.dilate(joined, disc(1)) > 0)


def _usual_looks(labels: Array, levels: Array, tints: Array | None) -> dict[int, Array]:
    places = np.nonzero(labels != UNLABELLED)
    looks = np.column_stack([levels[places], *([] if tints is None else [tints[places]])])
    phases = labels[places]
    return {int(at): np.median(looks[phases == at], axis=0) for at in np.unique(phases)}
