"""From folders to the items of a batch."""

from collections.abc import Sequence
from pathlib import Path

from sparsegui.errors import InputError
from sparsegui.files.folders import images_in
from sparsegui.files.images.reader import list_frames
from sparsegui.progress import Progress, silent
from sparsegui.workflows.batch.items import Item, with_unique_names
from sparsegui.workflows.batch.pairs import HOW_TO_NAME, pairs_across, sets_in


def plan(job: str, folders: Sequence[Path], progress: Progress = silent) -> list[Item]:
    """Only `fuse` takes a second folder."""
    files = [images_in(folder) for folder in folders]
    if job != "fuse":
        items = []
        for number, path in enumerate(files[0]):
            progress(number / len(files[0]), "Listing")
            items += _pages_of(path)
    elif len(folders) == 1:
        items = sets_in(files[0])
    elif folders[0].samefile(folders[1]):
        raise InputError(f"{folders[1]}: the second folder is the same as the first.")
    else:
        items = pairs_across(*files)
    if job == "fuse" and all(item.problem for item in items):
        advice = HOW_TO_NAME if len(folders) == 1 else f"no name is in {folders[1]} too"
        raise InputError(f"{folders[0]}: there are no pairs here; {advice}.")
    return with_unique_names(items)


def _pages_of(path: Path) -> list[Item]:
    try:
        frames = list_frames(path)
    except InputError as error:
        return [Item(path.stem, (path,), problem=str(error))]
    return [
        Item(path.stem + f"_page{number}" * (len(frames) > 1), (path,), frame.pages[0])
        for number, frame in enumerate(frames, 1)
    ]
