"""From slices, each in its own place, to a volume with even steps."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.image import Tags
from sparsegui.imaging.volume import MILLIMETRE, Grid, Volume
from sparsegui.lazy import deferred

MOST_VOXELS = 500_000_000
EVEN = 0.1  # voxels that a slice may lie from its even place; positions are stored rounded
WIDEST_BRIDGE = 2.5  # usual steps: one lost slice is filled in, but no anatomy is made up
MOST_FILLED = 4  # times as many slices as there were
_resliced = deferred("sparsegui.imaging.reslicing:resliced")  # loads the kernels


def check_voxels(shape: Sequence[int], name: str) -> None:
    if np.prod(shape, dtype=float) > MOST_VOXELS:
        size = "×".join(map(str, reversed(shape)))
        raise InputError(f"{name}: at {size} voxels it is over the limit of 500 million a volume.")


def stacked(values: Array, tags: Sequence[Tags], name: str) -> Volume:
    """The slices are in order along their normal, either way, and have `tags` each."""
    slices = [grid for each in tags if (grid := Grid.of_slice(each, values.shape[1:]))]
    if len(slices) < len(tags):
        raise InputError(f"{name}: it does not record where its slices lie, or their pixel size.")
    first, origins = slices[0], np.array([each.matrix[:3, 3] for each in slices])
    if any(
        np.abs(at.corners - at.corners[0] - first.corners + origins[0]).max() > 1 for at in slices
    ):
        raise InputError(f"{name}: its slices differ in pixel size or direction.")
    levels = np.abs(first.index(origins)[:, 0])
    if np.diff(levels).min() <= 0:
        raise InputError(f"{name}: it records the same place for several slices.")
    grid = _even_grid(first, origins, len(values))
    if np.abs(grid.index(origins) - np.outer(range(len(values)), (1, 0, 0))).max() <= EVEN:
        return Volume(values, grid, tags[0], name)
    steps = np.diff(levels)
    step = max(steps.min(), np.median(steps) / 2, steps.mean() / MOST_FILLED)
    grid = _even_grid(first, origins, round(levels[-1] / step) + 1)
    check_voxels(grid.shape, name)
    stated = np.array([each.plane_step or 0 for each in tags]) / MILLIMETRE
    usual = np.maximum(np.maximum(stated[1:], stated[:-1]), np.median(steps))
    bridged = steps <= WIDEST_BRIDGE * usual
    volume = Volume(_evened(values, slices, levels, bridged, grid), grid, tags[0], name)
    note = (
        f"The slices of {volume.title} lie unevenly, {steps.min():.3g} to {steps.max():.3g} mm "
        f"apart, and were interpolated to {grid.shape[0]} even ones."
    )
    gaps = [] if bridged.all() else ["Where several are missing, it is left blank."]
    return replace(volume, notes=(note, *gaps))


def _even_grid(first: Grid, origins: Array, count: int) -> Grid:
    steps = np.array([(origins[-1] - origins[0]) / (count - 1), *first.steps[1:]])
    return Grid.of(steps, origins[0], (count, *first.shape[1:]))


def _evened(values: Array, slices: list[Grid], levels: Array, bridged: Array, grid: Grid) -> Array:
    """Each new slice lies between two old ones, which make a small even volume of their own."""
    even = np.full(grid.shape, np.nan, np.float32)
    wanted, step = np.linspace(0, levels[-1], len(even), retstep=True)
    befores = (np.searchsorted(levels, wanted) - 1).clip(0, len(levels) - 2)
    for number, before in enumerate(befores):
        pair = slice(before, before + 2)
        if bridged[before] or np.abs(levels[pair] - wanted[number]).min() <= step / 2:
            origins = np.array([each.matrix[:3, 3] for each in slices[pair]])
            between = Volume(values[pair], _even_grid(slices[0], origins, 2), Tags(), "")
            even[number] = _resliced(between, grid.plane(number))[0]
    return even
