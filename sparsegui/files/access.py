"""Opening files so that a failure is one clear message."""

import hashlib
import os
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from sparsegui.errors import Cancelled, InputError


@contextmanager
def reading(path: Path, kind: str) -> Iterator[BinaryIO]:
    """Open `path`. Whatever a decoder raises in the block is reported as damage to this `kind`."""
    if not path.exists():
        raise InputError(f"{path}: there is no such file.")
    if not path.is_file():
        raise InputError(f"{path}: this is {'a folder, ' if path.is_dir() else ''}not a file.")
    if path.stat().st_size == 0:
        raise InputError(f"{path}: the file is empty.")
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from error
    with stream:
        try:
            yield stream
        except InputError as error:
            raise InputError(f"{path}: {one_line(error)}") from error
        except NotImplementedError as error:
            detail = one_line(error, 120)
            raise InputError(f"{path}: this kind of {kind} is not supported ({detail}).") from error
        except (Cancelled, MemoryError):
            raise
        except Exception as error:  # decoders raise every type there is
            detail = one_line(error, 120) or type(error).__name__
            raise InputError(f"{path}: this {kind} is damaged or incomplete ({detail}).") from error


def one_line(error: Exception, width: int = 300) -> str:
    """A message may quote the file, which can hold anything."""
    return textwrap.shorten(str(error), width, placeholder=" …")


def check_suffix(path: Path, *suffixes: str) -> None:
    if path.suffix.lower() not in suffixes:
        choice = ("one of " if len(suffixes) > 1 else "") + ", ".join(suffixes)
        raise InputError(f"{path}: the name must end in {choice}.")


def digest_of(path: Path) -> str:
    with reading(path, "file") as stream:
        status = os.fstat(stream.fileno())
        return _digest(path.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(4096)
def _digest(path: Path, *_stamp: int) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
