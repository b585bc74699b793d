"""Scanners' series in a batch. Their files' names say nothing of which belong together."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from sparsegui.errors import InputError
from sparsegui.files.volumes.finding import holds_volume
from sparsegui.workflows.batch.items import Item, left_over
from sparsegui.workflows.batch.pairs import pairs_across
from sparsegui.workflows.volumes.choosing import series_at


def partners_across(first: Sequence[Path], second: Sequence[Path]) -> list[Item]:
    """Each slice of one series with the nearest of another. Other images go by their names."""
    if not ((own := _levels(first)) and (other := _levels(second))):
        return pairs_across(first, second)
    paths, levels = list(other), np.array(list(other.values()))
    items = [
        Item(path.stem, (path, paths[np.abs(levels - level).argmin()]), found_by="position")
        for path, level in own.items()
    ]
    rest = (path for path in (*first, *second) if path not in own and path not in other)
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


def _levels(files: Sequence[Path]) -> dict[Path, float]:
    """How far along it each slice lies, if the files are one series."""
    with suppress(InputError):
        if holds_volume(files) and len(found := series_at(files)) == 1:
            slices = ((each.path, each.slice) for each in found[0].frames)
            return {path: at.level for path, at in slices if at and at.level is not None}
    return {}
