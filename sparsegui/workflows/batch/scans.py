"""Scanners' series in a batch. Their files' names say nothing of which belong together."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files.volumes.finding import Series, holds_volume
from sparsegui.workflows.batch.items import Item, left_over
from sparsegui.workflows.batch.pairs import pairs_across
from sparsegui.workflows.volumes.choosing import series_at


def partners_across(first: Sequence[Path], second: Sequence[Path]) -> list[Item]:
    """Pair each slice of one series with the nearest of another, and other images by name."""
    own, other = _series_of(first), _series_of(second)
    if not (own and other):
        return pairs_across(first, second)
    (own_levels, normal), (other_levels, other_normal) = _levels(own), _levels(other)
    if not (own_levels and other_levels):
        return pairs_across(first, second)
    paths = list(other_levels)
    levels = np.copysign(1, normal @ other_normal) * np.array(list(other_levels.values()))
    items = [
        Item(path.stem, (path, paths[np.abs(levels - level).argmin()]), found_by="position")
        for path, level in own_levels.items()
    ]
    placed = own_levels | other_levels
    rest = (path for path in (*first, *second) if path not in placed)
    return items + [left_over(path, "it is no slice of the series in its folder.") for path in rest]


def with_series_joined(items: Sequence[Item]) -> list[Item]:
    """Two sub-folders of one folder that hold a series each are one pair of volumes."""
    studies: dict[Path, list[Item]] = {}
    for item in items:
        if item.found_by == "folder" and holds_volume(item.paths):
            studies.setdefault(item.paths[0].absolute().parents[1], []).append(item)
    joined: dict[Item, Item | None] = {}
    for first, second in (pair for pair in studies.values() if len(pair) == 2):
        name = f"{first.name}_{second.paths[0].parent.name}"
        joined |= {first: Item(name, first.paths + second.paths, found_by="folder"), second: None}
    return [kept for item in items if (kept := joined.get(item, item))]


def _series_of(files: Sequence[Path]) -> Series | None:
    with suppress(InputError):
        if holds_volume(files) and len(found := series_at(files)) == 1:
            return found[0]
    return None


def _levels(series: Series) -> tuple[dict[Path, float], Array]:
    """How far along its normal each slice lies, and that normal."""
    slices = ((each.path, each.slice) for each in series.frames)
    levels = {path: at.level for path, at in slices if at and at.level is not None}
    with suppress(InputError):
        if levels and (position := series.frames[0].decoded().tags.position):
            return levels, np.cross(position.across, position.down)
    return levels, np.zeros(3)
