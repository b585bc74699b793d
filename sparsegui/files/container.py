"""The one format of saved files: a zip of `manifest.json` and `.npy` arrays."""

import json
import math
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files.access import reading, replacing
from sparsegui.version import __version__

FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 4 << 30
MANIFEST = "manifest.json"
HEADER_READERS = {
    (1, 0): np.lib.format.read_array_header_1_0,
    (2, 0): np.lib.format.read_array_header_2_0,
}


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
    with reading(path, f"{kind} file") as stream, zipfile.ZipFile(stream) as archive:
        manifest = _manifest(archive)
        if manifest["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"it has format version {manifest['format_version']}, and this sparsegui reads up "
                f"to {FORMAT_VERSION}; update sparsegui to open it."
            )
        if manifest["kind"] != kind:
            raise InputError(f"this is a {manifest['kind']} file, not a {kind} file.")
        arrays = {name: read_array(archive, f"{name}.npy") for name in manifest["arrays"]}
        return Container(kind, arrays, dict(manifest["settings"]), dict(manifest["provenance"]))


@contextmanager
def checking(path: Path, kind: str) -> Iterator[None]:
    """For making sense of what was loaded: anything missing or mistyped is damage to the file."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path}: this {kind} file is damaged ({error}).") from error


def shaped(array: Array, *shape: int) -> Array:
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError("an array has the wrong size or values")
    return array


def kind_of(path: Path) -> str:
    with reading(path, "saved file") as stream, zipfile.ZipFile(stream) as archive:
        return str(_manifest(archive)["kind"])


def _manifest(archive: zipfile.ZipFile) -> Any:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError("it would unpack to more than the limit of 4 GB.")
    return json.loads(archive.read(MANIFEST))


def read_array(archive: zipfile.ZipFile, name: str) -> Array:
    with archive.open(name) as member:
        # numpy allocates whatever the header claims, so hold the claim against the member's size.
        shape, _, dtype = HEADER_READERS[np.lib.format.read_magic(member)](member)
        if math.prod(shape) * dtype.itemsize > archive.getinfo(name).file_size:
            raise ValueError(f"{name} is shorter than its header says")
        member.seek(0)
        return np.lib.format.read_array(member, allow_pickle=False)
