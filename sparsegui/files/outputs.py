"""Writing files whole, and the one rule on what may be replaced or removed."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sparsegui.errors import InputError
from sparsegui.files.access import digest_of


class Guard:
    """No source is ever touched, under any name or link. Another file is replaced only if it is
    `ours`, which the caller must have on record, or by the user's leave to `overwrite`; and it is
    removed only if it is ours. `advice` says how to give that leave.
    """

    def __init__(self, sources: Iterable[Path], overwrite: bool = False, advice: str = "") -> None:
        self._sources = set(map(_file_id, set(sources))) - {None}
        self.overwrite, self._advice = overwrite, advice

    def is_source(self, path: Path) -> bool:
        return _file_id(path) in self._sources

    def in_the_way(self, *outputs: Path, ours: bool = False) -> list[Path]:
        """Those that need the user's leave. What no leave could allow is refused."""
        if len({path.resolve() for path in outputs}) < len(outputs):
            raise InputError("Two of the outputs have the same name.")
        for path in filter(self.is_source, outputs):
            raise InputError(f"{path}: this is one of the source files; choose another name.")
        return [] if ours or self.overwrite else list(filter(os.path.exists, outputs))

    def check(self, *outputs: Path, ours: bool = False) -> None:
        for path in self.in_the_way(*outputs, ours=ours):
            raise InputError(f"{path}: already exists; {self._advice}.")

    def check_folder(self, folder: Path, sources: Iterable[Path]) -> None:
        """Results among their sources would be taken for sources by the next run."""
        homes = {home for path in sources for home in (path.parent, path.resolve().parent)}
        if _file_id(folder) in set(map(_file_id, homes)) - {None}:
            raise InputError(f"{folder}: the sources are here; choose another folder for results.")

    def move(self, file: Path, target: Path, ours: bool = False) -> None:
        self.check(file, ours=True)
        self.check(target, ours=ours)
        with writing(target):
            file.replace(target)

    def remove_ours(self, path: Path) -> None:
        self.check(path, ours=True)
        with writing(path):
            path.unlink(missing_ok=True)


def is_unchanged(path: Path, sha256: str | None) -> bool:
    """Whether a file that we wrote or read is still as it was."""
    with suppress(InputError):
        return digest_of(path) == sha256
    return False


def _file_id(path: Path) -> tuple[int, int] | Path | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()  # FAT may have none


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """What the system refuses in the block is reported as trouble with `path`."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror or error}).") from error


def make_folder(path: Path) -> None:
    with writing(path):
        path.mkdir(parents=True, exist_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content becomes `path` only once it is whole and on the disk."""
    target = path.resolve()
    temporary = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with writing(path):
            with temporary.open("w+b") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, temporary)
            temporary.replace(target)
    finally:
        with suppress(OSError):
            temporary.unlink()
