"""The one format of saved files: a zip of `manifest.json` and `.npy` arrays."""

import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from sparsegui.arrays import Array
from sparsegui.errors import InputError, require
from sparsegui.files.access import reading
from sparsegui.files.archives import open_archive, read_array
from sparsegui.files.outputs import replacing
from sparsegui.version import __version__

MANIFEST = "manifest.json"
MAX_MANIFEST_BYTES = 256 << 20  # an index of a million images has less
MAX_NESTING = 32  # a project has ten levels; Python could not write a thousand back


Packed = tuple[Mapping[str, Array], Mapping[str, Any], Mapping[str, Any]]
"""A container's arrays, settings and provenance."""


class Unusable(InputError):
    """Saved content that is whole, but not for this version of sparsegui."""


@dataclass(frozen=True)
class Container:
    kind: str
    arrays: Mapping[str, Array]
    settings: dict[str, Any] = field(default_factory=dict)
    provenance: dict[str, Any] = field(default_factory=dict)
    format_version: int = 1

    @classmethod
    def of(cls, manifest: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Container":
        parts = [manifest[key] for key in ("kind", "settings", "provenance", "format_version")]
        require([*map(type, parts)] == [str, dict, dict, int], "its manifest is out of shape")
        return cls(parts[0], arrays, *parts[1:])

    def check(self, kind: str, newest: int) -> None:
        if self.kind != kind:
            raise Unusable(f"this is a {self.kind} file, not a {kind} file.")
        if not 0 < self.format_version <= newest:
            raise Unusable(
                f"it has format version {self.format_version}, and this sparsegui reads up to "
                f"{newest}; update sparsegui to open it."
            )


def save_container(path: Path, container: Container) -> None:
    about = {"written_by": f"sparsegui {__version__}", "arrays": list(container.arrays)}
    with replacing(path) as stream, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open(MANIFEST, "w") as member:
            member.write(json.dumps(vars(container) | about, indent=1).encode())
        for name, array in container.arrays.items():
            encoded = name.endswith("pictures")  # and so compressed already
            archive.compression = zipfile.ZIP_STORED if encoded else zipfile.ZIP_DEFLATED
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def load_container(path: Path, kind: str, newest: int = 1) -> Container:
    """Read a saved file, which must be of this `kind`, without migrating it."""
    with reading(path, f"{kind} file") as stream, open_archive(stream) as archive:
        header = Container.of(manifest := _manifest(archive), {})
        header.check(kind, newest)
        names = dict.fromkeys(manifest["arrays"])
        return replace(header, arrays={name: read_array(archive, f"{name}.npy") for name in names})


def kind_of(path: Path) -> str:
    with reading(path, "saved file") as stream, open_archive(stream) as archive:
        return str(_manifest(archive)["kind"])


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
