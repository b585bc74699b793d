"""Where a program may save."""

from pathlib import Path

from sparsegui.api.pictures import PathLike, path_of
from sparsegui.files.access import check_suffix
from sparsegui.files.outputs import Guard


def checked_output(given: PathLike, overwrite: bool, *suffixes: str) -> Path:
    check_suffix(path := path_of(given, "the file to write"), *suffixes)
    Guard([], overwrite, "pass overwrite=True to replace it").check(path)
    return path
