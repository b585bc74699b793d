"""A clustering as a table, and as copies in folders."""

import shutil
from pathlib import Path

from sparsegui.analysis.collections.clustering.grouping import Grouping
from sparsegui.errors import InputError
from sparsegui.files.access import reading
from sparsegui.files.outputs import make_folder, replacing
from sparsegui.files.provenance import Provenance
from sparsegui.files.tables import save_table
from sparsegui.progress import Progress, reporting
from sparsegui.tables import Table
from sparsegui.workflows.collections.loading import Collection


def group_table(collection: Collection, grouping: Grouping) -> Table:
    rows = zip(collection.names, grouping.labels.tolist(), grouping.strengths.tolist(), strict=True)
    return Table(["Sample", "Group", "Membership"], list(rows))


def check_copying(collection: Collection, folder: Path) -> None:
    if not collection.frames:
        raise InputError(f"{collection.paths[0]}: only image files can be copied into folders.")
    if any(frame.frames_in_file > 1 for frame in collection.frames):
        raise InputError("The pages of one file cannot be copied apart; export the table instead.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: choose a new or empty folder, so that groups are not mixed.")
    if any(folder.resolve().is_relative_to(path.resolve()) for path in collection.paths):
        raise InputError(f"{folder}: it is inside the collection, which would gain the copies.")


def copy_groups(
    collection: Collection,
    grouping: Grouping,
    folder: Path,
    provenance: Provenance,
    progress: Progress,
) -> None:
    """A sub-folder a group. The originals stay as they are."""
    check_copying(collection, folder)
    frames = reporting(collection.frames, progress, "Copying")
    for frame, group in zip(frames, grouping.labels, strict=True):
        target = folder / f"group {group}" / frame.name.replace("/", "_")
        while target.exists():
            target = target.with_stem(f"{target.stem}_2")
        make_folder(target.parent)
        with replacing(target) as copy, reading(frame.path, "image") as original:
            shutil.copyfileobj(original, copy)
    save_table(group_table(collection, grouping), folder / "groups.csv", provenance)
