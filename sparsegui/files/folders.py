"""Finding the images in and under a folder."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from sparsegui.errors import InputError
from sparsegui.files.images.formats import SUFFIXES
from sparsegui.names import counting_key
from sparsegui.progress import Progress, silent


def images_in(folder: Path) -> list[Path]:
    """The image files directly inside a folder, in counting order."""
    return _some(contents_of(folder)[0], folder)


def images_under(folder: Path, progress: Progress, problems: list[str]) -> list[Path]:
    """At any depth."""
    files = (file for files, _ in walk(folder, progress, problems) for file in files)
    return _some(list(filter(is_image, files)), folder)


def contents_of(folder: Path) -> tuple[list[Path], list[Path]]:
    """Its images and its sub-folders."""
    files, folders = next(walk(folder))
    return list(filter(is_image, files)), folders


def walk(
    root: Path, progress: Progress = silent, problems: list[str] | None = None
) -> Iterator[tuple[list[Path], list[Path]]]:
    """Each folder's files and sub-folders, in counting order and without the hidden ones.

    Clear the sub-folders to stay out of them. One that cannot be read adds to `problems`.
    """
    waiting, seen = [root], set(root.resolve().parents)  # links can run in circles
    while waiting:
        if (folder := waiting.pop()).resolve() in seen:
            continue
        progress(0, "Listing")
        seen.add(folder.resolve())
        try:
            paths = [at for at in folder.iterdir() if not at.name.startswith((".", "__MACOSX"))]
        except OSError as error:
            problem = f"{folder}: cannot be read ({error.strerror})."
            if folder is root:
                raise InputError(problem) from error
            if problems is not None:
                problems.append(problem)
            continue
        folders = in_counting_order(filter(os.path.isdir, paths))
        yield in_counting_order(set(paths) - set(folders)), folders
        waiting += reversed(folders)


def _some(images: list[Path], folder: Path) -> list[Path]:
    if not images:
        raise InputError(f"{folder}: there are no images in this folder.")
    return images


def is_image(path: Path) -> bool:
    """By name, or for DICOM, which scanners save under any name, by its mark."""
    if path.suffix.lower() in SUFFIXES:
        return True
    if not os.access(path, os.R_OK) or not path.is_file() or path.name == "DICOMDIR":
        return False
    with path.open("rb") as stream:
        return stream.read(132)[128:] == b"DICM"


def in_counting_order(paths: Iterable[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: counting_key(path.name))
