"""Finding the images in and under a folder."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from sparsegui.errors import InputError
from sparsegui.files.images.formats import ImageFormat, format_named
from sparsegui.names import counting_key, folded
from sparsegui.progress import Progress, silent


def images_in(folder: Path) -> list[Path]:
    """The image files directly inside a folder, in counting order."""
    return _some(contents_of(folder)[0], folder)


def images_under(folder: Path, progress: Progress, problems: list[str]) -> list[Path]:
    """A folder's images, at any depth."""
    found = (file for files, _ in walk(folder, progress, problems) for file in images_among(files))
    return _some(list(found), folder)


def contents_of(folder: Path) -> tuple[list[Path], list[Path]]:
    """A folder's images and its sub-folders."""
    files, folders = next(walk(folder))
    return images_among(files), folders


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


def images_among(files: Sequence[Path]) -> list[Path]:
    """The images among one folder's files. A picture that is there in two formats counts once."""
    kinds = {path: format_named(path) for path in files}
    twins = {path for path, kind in kinds.items() if kind and kind.twin}
    images = [path for path in files if path not in twins and _is_image(path, kinds[path])]
    taken = {folded(path.stem) for path in images}
    images += [at for at in twins if folded(at.stem) not in taken and _is_image(at, kinds[at])]
    return in_counting_order(images)


def _is_image(path: Path, kind: ImageFormat | None) -> bool:
    """By name, or for DICOM, which scanners save under any name, by its mark."""
    if kind:
        return not kind.doubtful or kind.call("is_picture", path)
    if not os.access(path, os.R_OK) or not path.is_file() or path.name == "DICOMDIR":
        return False
    with path.open("rb") as stream:
        return stream.read(132)[128:] == b"DICM"


def in_counting_order(paths: Iterable[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: counting_key(path.name))
