"""A dictionary of square atoms, and the bundled ones."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from sparsegui.arrays import LARGEST_WEIGHT, Array
from sparsegui.bundled import bundled_arrays
from sparsegui.errors import InputError
from sparsegui.fingerprints import fingerprint

BUNDLED_DICTIONARIES = {
    f"{name} (bundled)": name.lower() for name in ("General", "Edge", "Texture", "DCT")
}
MOST_ATOMS = 8192
SIDES = range(2, 65)


@dataclass(frozen=True, eq=False)
class Dictionary:
    """Square atoms in grey or colour, one a row, with how and from what they were learned.

    `classes` numbers each atom's group from 0, if they come in groups.
    """

    atoms: Array
    settings: Mapping[str, Any] = field(default_factory=dict, compare=False)
    provenance: Mapping[str, Any] = field(default_factory=dict, compare=False)
    classes: Array | None = None

    def __post_init__(self) -> None:
        atoms, classes = self.atoms, self.classes
        if atoms.ndim != 2 or not atoms.size or atoms.dtype.kind != "f":
            raise InputError("this is no table of atoms.")
        if math.prod(self.shape) != atoms.shape[1] or self.side not in SIDES:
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
    def shape(self) -> tuple[int, ...]:
        return patch_shape(self.atoms.shape[1])

    @property
    def side(self) -> int:
        return self.shape[0]

    @property
    def colours(self) -> int:
        return math.prod(self.shape[2:])

    def in_grey(self) -> "Dictionary":
        """Each atom's brightness, at unit length, for a job that sees no colour."""
        if self.colours == 1:
            return self
        greys = self.atoms.reshape(len(self.atoms), -1, self.colours).mean(axis=2)
        return replace(self, atoms=greys / np.linalg.norm(greys, axis=1, keepdims=True).clip(1e-6))

    @property
    def fingerprint(self) -> str:
        return fingerprint(self)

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


def patch_shape(length: int) -> tuple[int, ...]:
    """Of a patch with so many values. Three times a square is never a square."""
    side = math.isqrt(length)
    return (side, side) if side**2 == length else (math.isqrt(length // 3),) * 2 + (3,)


def check_weights(atoms: Array) -> None:
    if not -LARGEST_WEIGHT <= float(atoms.min()) <= float(atoms.max()) <= LARGEST_WEIGHT:
        raise InputError("some of the atoms' values are not finite numbers of a usable size.")


@cache
def bundled_dictionary(name: str) -> Dictionary:
    """For 8×8 patches: `edge`, `texture`, `general` or `dct`, with 256 atoms, or `fine` with 64."""
    if name == "dct":
        return Dictionary(overcomplete_dct(), {"method": "dct"})
    members = bundled_arrays("dictionaries", f"{name}.sgdict")
    about = json.loads(members["manifest.json"])
    return Dictionary(members["atoms"], about["settings"], about["provenance"])


def overcomplete_dct(patch_size: int = 8, frequencies: int = 16) -> Array:
    """`frequencies`² unit atoms. The first is constant and all others have mean zero."""
    waves = np.cos(np.outer(np.arange(frequencies), np.arange(patch_size)) * np.pi / frequencies)
    waves[1:] -= waves[1:].mean(axis=1, keepdims=True)
    waves /= np.linalg.norm(waves, axis=1, keepdims=True)
    return np.kron(waves, waves).astype(np.float32)
