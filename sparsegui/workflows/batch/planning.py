"""From files to the items of a batch: each page, or each series and time."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from sparsegui.errors import InputError
from sparsegui.files.folders import images_in
from sparsegui.files.images.grouping import picks_of, stacks_in
from sparsegui.files.images.reader import ImageRef, frame_at, list_frames
from sparsegui.progress import Progress, reporting, silent
from sparsegui.workflows.batch.items import Item, Plan, with_unique_names
from sparsegui.workflows.batch.pairs import NO_PARTNER
from sparsegui.workflows.batch.thermal_sets import holds_pair
from sparsegui.workflows.inputs import list_stack


def plan_pages(folders: Sequence[Path], _split: object = None, progress: Progress = silent) -> Plan:
    """A plan with an item for each page of each image."""
    files = reporting(images_in(folders[0]), progress, "Listing")
    return Plan(with_unique_names([item for path in files for item in _pages_of(path)]))


def frames_of(item: Item) -> list[ImageRef]:
    if item.page is None:
        return list_stack(item.paths, dict(item.picks))
    return [frame_at(item.paths[0], item.page)]


def holds_stacks(path: Path) -> bool:
    """Whether each series and time of it has several planes."""
    return min(map(len, _stacks_in(path)), default=0) > 1


def each_stack_of(item: Item) -> list[Item]:
    """An item for each series and time of its files. A stack in one file needs no partner."""
    if item.problem.endswith(NO_PARTNER) and (
        holds_stacks(item.paths[0]) or holds_pair(item.paths[0])
    ):
        item = Item(item.paths[0].stem, item.paths, found_by="file")
    if item.problem or len(stacks := _stacks_in(item.paths[0])) < 2:
        return [item]
    return [
        replace(
            item,
            name=_numbered(item.name, {at: n for at, (n,) in picks.items()}),
            picks=tuple(picks.items()),
        )
        for picks in map(picks_of, stacks)
    ]


def _stacks_in(path: Path) -> list[list[ImageRef]]:
    try:
        return list(stacks_in(list_frames(path)).values())
    except InputError:  # which running it will report
        return []


def _pages_of(path: Path) -> list[Item]:
    try:
        frames = list_frames(path)
    except InputError as error:
        return [Item(path.stem, (path,), problem=str(error))]
    return [
        Item(
            _numbered(path.stem, frame.numbers or {"page": number} if len(frames) > 1 else {}),
            (path,),
            frame.page,
        )
        for number, frame in enumerate(frames, 1)
    ]


def _numbered(name: str, numbers: Mapping[str, int]) -> str:
    return "_".join([name, *(f"{axis}{number}" for axis, number in numbers.items())])
