"""The images under a folder, at any depth."""

from collections.abc import Iterator
from pathlib import Path

from sparsegui.errors import InputError
from sparsegui.files.folders import contents_of
from sparsegui.progress import Progress


def images_under(folder: Path, progress: Progress, problems: list[str]) -> list[Path]:
    seen = set[Path]()

    def walk(here: Path) -> Iterator[Path]:
        progress(0, "Listing")
        seen.add(here.resolve())
        images, folders = contents_of(here)
        yield from images
        for each in folders:
            try:
                yield from () if each.resolve() in seen else walk(each)  # links can run in circles
            except InputError as error:
                problems.append(str(error))

    if not (files := list(walk(folder))):
        raise InputError(f"{folder}: there are no images in this folder.")
    return files
