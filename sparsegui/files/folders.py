"""Finding the images in a folder."""

import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from sparsegui.errors import InputError
from sparsegui.files.images import SUFFIXES


def images_in(folder: Path) -> list[Path]:
    """The image files directly inside a folder, in counting order."""
    if not (files := contents_of(folder)[0]):
        raise InputError(f"{folder}: there are no images in this folder.")
    return files


def contents_of(folder: Path) -> tuple[list[Path], list[Path]]:
    """Its images and its sub-folders, in counting order. Hidden ones do not count."""
    try:
        paths = in_counting_order(
            path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX"))
        )
        folders = [path for path in paths if path.is_dir()]
        return [path for path in paths if not path.is_dir() and _is_image(path)], folders
    except OSError as error:
        raise InputError(f"{folder}: cannot be read ({error.strerror}).") from error


def _is_image(path: Path) -> bool:
    """By name, or for DICOM, which scanners save under any name, by its mark."""
    if path.suffix.lower() in SUFFIXES:
        return True
    if not path.is_file() or path.name == "DICOMDIR" or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as stream:
        return stream.read(132)[128:] == b"DICM"


def folded(name: str) -> str:
    """The same for names that some file system takes for one: case and accents' encoding aside."""
    return unicodedata.normalize("NFC", name).casefold()


def in_counting_order(paths: Iterable[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: counting_key(path.name))


def counting_key(name: str) -> tuple[str, str]:
    """Sorts frame2 before frame10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.lower()), name
