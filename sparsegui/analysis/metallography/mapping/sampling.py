"""Choosing labelled pixels to learn from, and measuring them."""

from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.metallography.mapping.exposure import Exposure, own_exposure
from sparsegui.analysis.metallography.mapping.texture import crisp
from sparsegui.analysis.metallography.mapping.tiles import Tiles
from sparsegui.arrays import Array
from sparsegui.imaging.image import UNLABELLED
from sparsegui.progress import Progress

MOST_SAMPLES = 150_000
SAMPLES_AN_IMAGE = 30_000


@dataclass(frozen=True, eq=False)
class PickedPixels:
    """Labelled pixels of one image, at the working size. Each stands for `weights` pixels."""

    rows: Array
    columns: Array
    labels: Array
    weights: Array
    levels: Array
    own: Exposure
    coloured: bool
    pixel_size: float | None
    white: float


def pick(tiles: Tiles, labels: Array, images: int) -> PickedPixels:
    """`labels` cover the whole image. Each phase gives at most an equal share of the samples."""
    micrograph, generator = tiles.micrograph, np.random.default_rng(0)
    inside = labels[micrograph.window]
    if micrograph.present is not None:
        inside = np.where(micrograph.present, inside, UNLABELLED)
    phases = np.flatnonzero(np.bincount(inside[inside != UNLABELLED]))
    share = min(SAMPLES_AN_IMAGE, MOST_SAMPLES // images) // max(1, len(phases)) + 1
    places, weights = np.zeros(0, int), np.zeros(0)
    for phase in phases:
        painted = np.flatnonzero(inside == phase)
        chosen = generator.choice(painted, min(share, len(painted)), replace=False)
        places = np.append(places, chosen)
        weights = np.append(weights, np.full(len(chosen), len(painted) / len(chosen)))
    whole = np.unravel_index(places, inside.shape)
    rows, columns = (
        ((each + 0.5) * small / large).astype(int)
        for each, small, large in zip(whole, tiles.levels.shape, inside.shape, strict=True)
    )
    levels = crisp(tiles.levels)[rows, columns]
    return PickedPixels(
        rows,
        columns,
        inside[whole],
        weights,
        levels,
        own_exposure(tiles.levels, tiles.present),
        micrograph.tints is not None,
        micrograph.pixel_size[0] if micrograph.pixel_size else None,
        micrograph.white,
    )


def measure(
    tiles: Tiles, picks: PickedPixels, exposure: Exposure, coloured: bool, progress: Progress
) -> tuple[Array, Array]:
    """The picked pixels' measurements, and the kinds of those. Only painted tiles are looked at."""
    parts, order = [], []
    for number, (rows, columns) in enumerate(tiles.windows):
        progress(number / len(tiles.windows), "Measuring the texture")
        within = (rows.start <= picks.rows) & (picks.rows < rows.stop)
        within &= (columns.start <= picks.columns) & (picks.columns < columns.stop)
        if within.any():
            texture, (down, across) = tiles.texture(number, exposure, coloured)
            parts.append(
                texture.at(
                    picks.rows[within] - rows.start + down.start,
                    picks.columns[within] - columns.start + across.start,
                )
            )
            order.append(np.flatnonzero(within))
    return np.concatenate(parts)[np.concatenate(order).argsort()], texture.kinds
