"""Choosing labelled pixels to learn from, and measuring them."""

from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.analysis.metallography.mapping.collage import Cutouts, cut_out
from sparsegui.analysis.metallography.mapping.exposure import Exposure
from sparsegui.analysis.metallography.mapping.familiarity import Appearance
from sparsegui.analysis.metallography.mapping.growing import grown
from sparsegui.analysis.metallography.mapping.looks import lie_in, phases_in
from sparsegui.analysis.metallography.mapping.snapping import Snapped, snapped
from sparsegui.analysis.metallography.mapping.tiles import Tiles
from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.arrays import Array
from sparsegui.imaging.image import UNLABELLED
from sparsegui.progress import Pause, Progress, go_on

MOST_SAMPLES = 150_000
SAMPLES_AN_IMAGE = 30_000
STROKE_SAMPLES = 12_000  # an image; neighbours under a brush say much the same
COMPLETE = 0.8  # the share of an image that is labelled, if nearly all of it is


@dataclass(frozen=True, eq=False)
class PickedPixels:
    """Labelled pixels of one image, at the working size. Each stands for `weights` pixels.

    The labels are `outlined` if they show where phases meet, and are strokes otherwise.
    `blocks` tells in which ninth of the image a pixel lies, as a row and a column.
    """

    rows: Array
    columns: Array
    labels: Array
    weights: Array
    levels: Array
    blocks: Array
    cutouts: Cutouts
    outlined: bool
    complete: bool
    own: Exposure
    appearance: Appearance
    coloured: bool
    pixel_size: float | None
    white: float


def understood(labels: Array, micrograph: Micrograph, pause: Pause = go_on) -> Snapped:
    """What `labels`, which cover the whole image, say of the micrograph's part of it."""
    inside = _inside(labels, micrograph)
    if _is_outlined(inside, micrograph):
        return Snapped(inside, inside)
    return snapped(inside, micrograph.levels, micrograph.tints, pause)


def pick(tiles: Tiles, labels: Array, images: int, pause: Pause) -> PickedPixels | None:
    """`labels` cover the whole image. Each phase gives at most an equal share of the samples."""
    micrograph, inside = tiles.micrograph, _inside(labels, tiles.micrograph)
    if not (labelled := np.count_nonzero(inside != UNLABELLED)):
        return None
    outlined, read = _is_outlined(inside, micrograph), understood(labels, micrograph, pause)
    inside = read.taught
    pause()
    most = min(SAMPLES_AN_IMAGE if outlined else STROKE_SAMPLES, MOST_SAMPLES // images)
    places, phases, weights = _drawn(inside, most, tiles.levels.shape)
    working = cv2.resize(inside, tiles.levels.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    working[places] = phases
    if not outlined and (wider := grown(working, tiles.levels, tiles.tints)) is not working:
        areas = np.bincount(phases, weights)
        working = wider if tiles.present is None else np.where(tiles.present, wider, working)
        places, phases, weights = _drawn(working, most, working.shape)
        weights *= areas[phases] / np.bincount(phases, weights)[phases]
    for phase in read.lines:  # a line's area says nothing of how much was painted
        weights[phases == phase] *= (
            np.bincount(phases, weights).max() / weights[phases == phase].sum()
        )
    pause()
    area = inside.size if micrograph.present is None else np.count_nonzero(micrograph.present)
    return PickedPixels(
        *places,
        phases,
        weights,
        tiles.crisp[places],
        np.column_stack(places) * 3 // working.shape,
        cut_out(tiles.levels, tiles.tints, working, places, weights, read.lines),
        outlined,
        bool(labelled >= COMPLETE * area),
        tiles.histogram.own,
        tiles.appearance,
        micrograph.tints is not None,
        micrograph.pixel_size[0] if micrograph.pixel_size else None,
        micrograph.white,
    )


def _inside(labels: Array, micrograph: Micrograph) -> Array:
    inside = np.ascontiguousarray(labels[micrograph.window])
    return (
        inside if micrograph.present is None else np.where(micrograph.present, inside, UNLABELLED)
    )


def _is_outlined(labels: Array, micrograph: Micrograph) -> bool:
    """Whether labelled regions end at each other at least as often as at unlabelled pixels."""
    free = labels == UNLABELLED
    open_ = free if micrograph.present is None else free & micrograph.present
    excess = 0
    for one, other in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        meeting = (labels[one] != labels[other]) & ~free[one] & ~free[other]
        ending = (open_[one] & ~free[other]) | (open_[other] & ~free[one])
        excess += int(np.count_nonzero(meeting)) - int(np.count_nonzero(ending))
    return excess >= 0


def _drawn(
    labels: Array, most: int, shape: tuple[int, ...]
) -> tuple[tuple[Array, Array], Array, Array]:
    """Rows and columns in a picture of this `shape`, with their phases and weights."""
    generator, phases = np.random.default_rng(0), phases_in(labels)
    places, weights = np.zeros(0, int), np.zeros(0)
    for phase in phases:
        painted = np.flatnonzero(labels == phase)
        count = min(most // len(phases) + 1, len(painted))
        places = np.append(places, generator.choice(painted, count, replace=False))
        weights = np.append(weights, np.full(count, len(painted) / count))
    whole = np.unravel_index(places, labels.shape)
    rows, columns = (
        ((each + 0.5) * small / large).astype(int)
        for each, small, large in zip(whole, shape, labels.shape, strict=True)
    )
    return (rows, columns), labels[whole], weights


def measure(
    tiles: Tiles,
    places: tuple[Array, Array],
    exposure: Exposure,
    coloured: bool,
    progress: Progress,
) -> tuple[Array, Array]:
    """The measurements at these rows and columns, and their kinds. No other tile is looked at."""
    parts, order = [], []
    for number, (rows, columns) in enumerate(tiles.windows):
        progress(number / len(tiles.windows), "Measuring the texture")
        if (within := lie_in((rows, columns), places)).any():
            texture, (down, across) = tiles.texture(number, exposure, coloured)
            parts.append(
                texture.at(
                    places[0][within] - rows.start + down.start,
                    places[1][within] - columns.start + across.start,
                )
            )
            order.append(np.flatnonzero(within))
    return np.concatenate(parts)[np.concatenate(order).argsort()], texture.kinds
