"""Figures for each region, and sentences on what was done."""

import numpy as np
from scipy.ndimage import find_objects

from sparsegui.analysis.change.comparing.evidence import opponents
from sparsegui.analysis.change.comparing.result import ChangedRegion
from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import Shape, describe, scale_of
from sparsegui.imaging.image import PixelSize
from sparsegui.progress import Progress, reporting

ONE_WAY = 0.6  # of the mean size of the differences: less than this is left where signs are mixed


def regions_of(
    labels: Array,
    factor: int,
    changes: list[Array],
    score: Array,
    pixel_size: PixelSize | None,
    progress: Progress,
) -> list[ChangedRegion]:
    """Describe each numbered region.

    `changes`, a plane each, and `score` are smaller than `labels` by `factor`.
    """
    cells, regions = labels[::factor, ::factor], []
    windows = reporting(find_objects(cells), progress, "Measuring")
    for number, (rows, columns) in enumerate(windows, 1):
        inside, left, top = cells[rows, columns] == number, columns.start, rows.start
        left, top = left * factor, top * factor
        own = labels[top : rows.stop * factor, left : columns.stop * factor] == number
        area, strength = int(own.sum()), float(score[rows, columns][inside].max())
        physical = None if pixel_size is None else area * pixel_size[0] * pixel_size[1]
        kind = _kind_of([plane[rows, columns][inside] for plane in changes])
        box = left, top, own.shape[1], own.shape[0]
        regions.append(ChangedRegion(box, area, physical, kind, round(strength, 1)))
    return regions


def _kind_of(changes: list[Array]) -> str:
    light, *colours = opponents(changes) if len(changes) == 3 else [np.mean(changes, axis=0)]
    size = np.abs(light).mean()
    if any(np.abs(each).mean() > size for each in colours):
        return "colour"
    if abs(light.mean()) <= ONE_WAY * size:
        return "mixed"
    return "brighter" if light.mean() > 0 else "darker"


def movement_notes(transform: Array, shape: Shape, other_shape: Shape, bent: bool) -> list[str]:
    (shift, turn, _), scale = describe(transform, shape), scale_of(transform, shape)
    moves = {
        f"shifted by {shift:.1f} px": shift >= 0.05 and shape == other_shape,
        f"turned by {turn:.1f}°": turn >= 0.05,
        f"scaled to {1 / scale:.1%}": abs(scale - 1) >= 1e-3,
        "bent a little": bent,
    }
    made = ", ".join(text for text, true in moves.items() if true)
    return [f"B was lined up with A: {made}."] if made else []


def coverage_notes(compared: Array, factor: int) -> list[str]:
    notes = []
    if left_out := 1 - np.count_nonzero(compared) / compared.size:
        notes.append(f"{max(left_out, 0.001):.1%} of A is not in both, and was not compared.")
    if factor > 1:
        notes.append(f"Compared at 1/{factor} size; for the finest changes, set a least area.")
    return notes
