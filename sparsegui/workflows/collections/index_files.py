"""Opening a saved index, and keeping it up to date."""

import hashlib
import os
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from platformdirs import user_cache_path

from sparsegui.errors import InputError
from sparsegui.progress import Progress, silent
from sparsegui.saved import kinds
from sparsegui.saved.indexes import FolderIndex
from sparsegui.workflows.collections.searching import index_folder


def load_index(path: Path, progress: Progress = silent) -> FolderIndex:
    """Open a saved index. One of another descriptor is made again from its folder."""
    found: FolderIndex | Path = kinds.INDEX.load(path)
    if isinstance(found, FolderIndex):
        return found
    if not found.is_dir():
        raise InputError(f"{path}: its images must be indexed anew, and {found} is not there.")
    return index_folder(found, None, progress)


def update_saved_index(
    folder: Path, earlier: FolderIndex | None, path: Path | None, progress: Progress
) -> FolderIndex:
    """Saved whenever it changes: to `path`, or without one, in the user's cache."""
    name = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:16]
    saved = path or cache_folder() / f"{name}{kinds.INDEX.suffix}"
    remade = False
    if earlier is None and saved.exists():
        with nullcontext() if path else suppress(InputError):  # a spoilt cache is made again
            earlier = load_index(saved, progress)
            remade = bool(earlier.news)
    catalogue = index_folder(folder, earlier, progress)
    if not (earlier and catalogue.index is earlier.index) or remade:
        with suppress(OSError):
            cache_folder().mkdir(parents=True, exist_ok=True)
        try:
            kinds.INDEX.save(saved, catalogue)
        except InputError as error:
            problems = [f"The index is not saved. {error}", *catalogue.problems]
            return replace(catalogue, problems=problems)
    return catalogue


def cache_folder() -> Path:
    return user_cache_path("sparsegui", appauthor=False) / "indexes"
