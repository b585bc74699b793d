"""The one format of saved files: a zip of `manifest.json` and `.npy` arrays."""

import json
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files.access import one_line, reading, replacing
from sparsegui.files.archives import open_archive, read_array
from sparsegui.files.saved_values import require, typed
from sparsegui.version import __version__

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
MAX_MANIFEST_BYTES = 256 << 20  # an index of a million images has less
MAX_NESTING = 32  # a project has ten levels; Python could not write a thousand back

Loaded = TypeVar("Loaded")


@dataclass(frozen=True)
class Container:
    kind: str
    arrays: Mapping[str, Array]
    settings: Mapping[str, Any] = field(default_factory=dict)
    provenance: Mapping[str, Any] = field(default_factory=dict)


def save_container(path: Path, container: Container) -> None:
    manifest = {
        "kind": container.kind,
        "format_version": FORMAT_VERSION,
        "written_by": f"sparsegui {__version__}",
        "settings": dict(container.settings),
        "provenance": dict(container.provenance),
        "arrays": list(container.arrays),
    }
    with replacing(path) as stream, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open(MANIFEST, "w") as member:
            member.write(json.dumps(manifest, indent=1).encode())
        for name, array in container.arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def load_container(path: Path, kind: str) -> Container:
    """Read a saved file, which must be of this `kind`."""
    with reading(path, f"{kind} file") as stream, open_archive(stream) as archive:
        manifest = _manifest(archive)
        if typed(int, manifest["format_version"]) > FORMAT_VERSION:
            raise InputError(
                f"it has format version {manifest['format_version']}, and this sparsegui reads up "
                f"to {FORMAT_VERSION}; update sparsegui to open it."
            )
        if manifest["kind"] != kind:
            raise InputError(f"this is a {manifest['kind']} file, not a {kind} file.")
        names = dict.fromkeys(typed(list[str], manifest["arrays"]))
        arrays = {name: read_array(archive, f"{name}.npy") for name in names}
        return container_of(manifest, arrays)


def container_of(manifest: Mapping[str, Any], arrays: Mapping[str, Array]) -> Container:
    records = (typed(dict[str, Any], manifest[key]) for key in ("settings", "provenance"))
    return Container(typed(str, manifest["kind"]), arrays, *records)


def load_as(path: Path, kind: str, unpack: Callable[[Container], Loaded]) -> Loaded:
    saved = load_container(path, kind)
    with checking(path, kind):
        return unpack(saved)


@contextmanager
def checking(path: Path, kind: str) -> Iterator[None]:
    """For making sense of what was loaded: anything missing or mistyped is damage to the file."""
    try:
        yield
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        detail = f"it lacks {one_line(error)}" if isinstance(error, KeyError) else one_line(error)
        raise InputError(f"{path}: this {kind} file is damaged ({detail.rstrip('.')}).") from error


def kind_of(path: Path) -> str:
    with reading(path, "saved file") as stream, open_archive(stream) as archive:
        return typed(str, _manifest(archive)["kind"])


def _manifest(archive: zipfile.ZipFile) -> Any:
    require(
        (size := archive.getinfo(MANIFEST).file_size) <= MAX_MANIFEST_BYTES, "it lists too much"
    )
    with archive.open(MANIFEST) as member:
        manifest = json.loads(member.read(size))
    level = [manifest]
    for _ in range(MAX_NESTING):
        holders = (each.values() if isinstance(each, dict) else each for each in level)
        level = [each for holder in holders for each in holder if isinstance(each, dict | list)]
    require(not level, "its manifest is nested too deeply")
    return manifest
