"""Dictionaries on disk (`.sgdict`), and the bundled ones."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from sparsegui.arrays import Array
from sparsegui.bundled import resource
from sparsegui.errors import InputError
from sparsegui.files.container import Container, load_container, save_container

KIND = "dictionary"


@dataclass(frozen=True)
class Dictionary:
    """Atoms, one a row, with how and from what they were learned."""

    atoms: Array
    settings: Mapping[str, Any] = field(default_factory=dict)
    provenance: Mapping[str, Any] = field(default_factory=dict)


def save_dictionary(path: Path, dictionary: Dictionary) -> None:
    arrays = {"atoms": dictionary.atoms}
    save_container(path, Container(KIND, arrays, dictionary.settings, dictionary.provenance))


def load_dictionary(path: Path) -> Dictionary:
    container = load_container(path, KIND)
    atoms = container.arrays.get("atoms", np.empty(0))
    if atoms.ndim != 2 or not atoms.size or atoms.dtype.kind != "f" or not np.isfinite(atoms).all():
        raise InputError(f"{path}: the file holds no table of atoms.")
    return Dictionary(atoms, container.settings, container.provenance)


@cache
def bundled_dictionary(name: str) -> Dictionary:
    """The `edge`, `texture` or `general` dictionary: 256 atoms for mean-free 8×8 patches."""
    return load_dictionary(resource("dictionaries", f"{name}.sgdict"))
