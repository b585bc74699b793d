"""Dictionaries on disk (`.sgdict`), and the bundled ones."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from sparsegui.arrays import Array
from sparsegui.bundled import resource
from sparsegui.errors import InputError
from sparsegui.files.container import Container, load_as, save_container
from sparsegui.files.provenance import Provenance, fingerprint, provenance_of
from sparsegui.files.saved_values import LARGEST_WEIGHT, Sources, typed
from sparsegui.sparse.dct import overcomplete_dct

KIND = "dictionary"
MOST_ATOMS = 8192
SIDES = range(2, 65)


@dataclass(frozen=True, eq=False)
class Dictionary:
    """Square atoms, one a row, with how and from what they were learned.

    `classes` numbers each atom's group from 0, if they come in groups.
    """

    atoms: Array
    settings: Mapping[str, Any] = field(default_factory=dict)
    provenance: Mapping[str, Any] = field(default_factory=dict)
    classes: Array | None = None

    def __post_init__(self) -> None:
        atoms, classes = self.atoms, self.classes
        if atoms.ndim != 2 or not atoms.size or atoms.dtype.kind != "f":
            raise InputError("this is no table of atoms.")
        if self.side**2 != atoms.shape[1] or self.side not in SIDES:
            raise InputError(
                f"atoms of {atoms.shape[1]} values are not square patches of 2×2 to 64×64."
            )
        if len(atoms) > MOST_ATOMS:
            raise InputError(f"{len(atoms)} atoms are more than the limit of {MOST_ATOMS}.")
        check_weights(atoms)
        if float(np.ptp(atoms, axis=1).max()) < 1 / LARGEST_WEIGHT:
            raise InputError("every atom is flat, so this is no dictionary.")
        if classes is not None and not (
            classes.shape == (len(atoms),)
            and classes.dtype.kind in "iu"
            and 0 <= classes.min() <= classes.max() < MOST_ATOMS
        ):
            raise InputError("the classes do not number the atoms' groups.")

    @property
    def side(self) -> int:
        return math.isqrt(self.atoms.shape[1])

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.atoms)

    def origin(self) -> Provenance:
        settings = {**self.settings, "dictionary": self.fingerprint}
        return provenance_of("dictionary", settings, self.provenance.get("sources", []))

    def without(self, indices: Array) -> "Dictionary":
        if len(set(indices)) == len(self.atoms):
            raise InputError("A dictionary must keep at least one atom.")
        classes = None if self.classes is None else np.delete(self.classes, indices)
        removed = self.provenance.get("atoms_removed", 0) + len(set(indices))
        return replace(
            self,
            atoms=np.delete(self.atoms, indices, axis=0),
            provenance={**self.provenance, "atoms_removed": removed},
            classes=classes,
        )


def check_weights(atoms: Array) -> None:
    if not -LARGEST_WEIGHT <= float(atoms.min()) <= float(atoms.max()) <= LARGEST_WEIGHT:
        raise InputError("some of the atoms' values are not finite numbers of a usable size.")


def pack_dictionary(dictionary: Dictionary) -> Container:
    arrays = {"atoms": dictionary.atoms}
    if dictionary.classes is not None:
        arrays["classes"] = dictionary.classes
    return Container(KIND, arrays, dictionary.settings, dictionary.provenance)


def unpack_dictionary(saved: Container) -> Dictionary:
    atoms, classes = saved.arrays.get("atoms", np.empty(0)), saved.arrays.get("classes")
    typed(Sources, saved.provenance.get("sources", []))
    typed(int, saved.provenance.get("atoms_removed", 0))
    return Dictionary(atoms, saved.settings, saved.provenance, classes)


def save_dictionary(path: Path, dictionary: Dictionary) -> None:
    save_container(path, pack_dictionary(dictionary))


def load_dictionary(path: str | os.PathLike[str]) -> Dictionary:
    return load_as(Path(path), KIND, unpack_dictionary)


@cache
def bundled_dictionary(name: str) -> Dictionary:
    """`edge`, `texture`, `general` or `dct`: 256 atoms for 8×8 patches."""
    if name == "dct":
        return Dictionary(overcomplete_dct(), {"method": "dct"})
    return load_dictionary(resource("dictionaries", f"{name}.sgdict"))
