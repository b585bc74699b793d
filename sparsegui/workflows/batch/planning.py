"""From folders to the items of a batch."""

from collections.abc import Sequence
from pathlib import Path

from sparsegui.errors import InputError
from sparsegui.files.folders import images_in
from sparsegui.files.images.reader import list_frames
from sparsegui.progress import Progress, silent
from sparsegui.workflows.batch.items import Item, with_unique_names
from sparsegui.workflows.batch.pairs import HOW_TO_NAME, pairs_across, sets_in


def plan_pages(folders: Sequence[Path], progress: Progress = silent) -> list[Item]:
    """Each page of each image."""
    files, items = images_in(folders[0]), []
    for number, path in enumerate(files):
        progress(number / len(files), "Listing")
        items += _pages_of(path)
    return with_unique_names(items)


def plan_pairs(folders: Sequence[Path], progress: Progress = silent) -> list[Item]:
    """The pairs and stacks in one folder, or the pairs across two."""
    files = [images_in(folder) for folder in folders]
    if len(folders) == 1:
        items, advice = sets_in(files[0]), HOW_TO_NAME
    elif folders[0].samefile(folders[1]):
        raise InputError(f"{folders[1]}: the second folder is the same as the first.")
    else:
        items, advice = pairs_across(*files), f"no name is in {folders[1]} too"
    if all(item.problem for item in items):
        raise InputError(f"{folders[0]}: there are no pairs here; {advice}.")
    return with_unique_names(items)


def _pages_of(path: Path) -> list[Item]:
    try:
        frames = list_frames(path)
    except InputError as error:
        return [Item(path.stem, (path,), problem=str(error))]
    return [
        Item(f"{path.stem}_page{number}" if len(frames) > 1 else path.stem, (path,), frame.page)
        for number, frame in enumerate(frames, 1)
    ]
