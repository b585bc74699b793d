"""Finding the images in a folder."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from sparsegui.errors import InputError
from sparsegui.files.images import SUFFIXES


def images_in(folder: Path) -> list[Path]:
    """The image files directly inside a folder, in counting order."""
    try:
        files = [path for path in folder.iterdir() if _is_image(path)]
    except OSError as error:
        raise InputError(f"{folder}: cannot be read ({error.strerror}).") from error
    if not (files := [path for path in files if not path.name.startswith(".")]):
        raise InputError(f"{folder}: there are no images in this folder.")
    return in_counting_order(files)


def _is_image(path: Path) -> bool:
    """By name, or for DICOM, which scanners save under any name, by its mark."""
    if path.suffix.lower() in SUFFIXES:
        return True
    if not path.is_file() or path.name == "DICOMDIR" or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as stream:
        return stream.read(132)[128:] == b"DICM"


def in_counting_order(paths: Iterable[Path]) -> list[Path]:
    """Sorted by name, with frame2 before frame10."""
    return sorted(
        paths, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path.name.lower())
    )
