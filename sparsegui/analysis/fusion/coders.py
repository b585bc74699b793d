"""The dictionaries that fusion codes on: the bundled ones, or one that the user chose."""

from dataclasses import dataclass, fields
from functools import cache, cached_property

import numpy as np

from sparsegui.analysis.fusion.modes import Mode
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.block_classes import PATCH_SIZE
from sparsegui.sparse.codes import SparseCodes
from sparsegui.sparse.dictionary import Dictionary, bundled_dictionary
from sparsegui.sparse.omp import Coder


class PatchCoder:
    """Textbook OMP, as in the paper."""

    def __init__(self, name: str, dictionary: Dictionary) -> None:
        if dictionary.side != PATCH_SIZE:
            raise InputError(
                f"Fusion needs a dictionary of {PATCH_SIZE}×{PATCH_SIZE} atoms, and this one's are "
                f"{dictionary.side}×{dictionary.side}."
            )
        self.name, self.dictionary = name, dictionary
        self._coder = Coder(dictionary.in_grey().atoms, order_recursive=False)
        atoms = self._coder.atoms.reshape(-1, PATCH_SIZE, PATCH_SIZE)
        down, across = (np.sum(np.diff(atoms, axis=axis) ** 2, axis=(1, 2)) for axis in (1, 2))
        self._gradient_norms = np.sqrt(down + across)

    @cached_property
    def fingerprint(self) -> str:
        return self.dictionary.fingerprint

    def code(self, patches: Array, max_atoms: int, tolerance: float | None = None) -> SparseCodes:
        return self._coder.code(patches, min(max_atoms, len(self._coder.atoms)), tolerance)

    def sharpness(self, codes: SparseCodes) -> Array:
        """Σ |coefficient| × the atom's gradient norm."""
        norms = self._gradient_norms.take(codes.indices)
        return np.einsum("ij,ij->i", np.abs(codes.coefficients), norms)


@dataclass(frozen=True)
class Coders:
    general: PatchCoder
    edge: PatchCoder
    texture: PatchCoder
    fine: PatchCoder  # few atoms, for fine detail alone

    def for_best(self, mode: Mode) -> PatchCoder:
        return self.fine if mode.picks_sharpest else self.general


def coders_for(chosen: Dictionary | None) -> Coders:
    return _bundled() if chosen is None else Coders(*[PatchCoder("chosen", chosen)] * 4)


@cache
def _bundled() -> Coders:
    return Coders(*(PatchCoder(at.name, bundled_dictionary(at.name)) for at in fields(Coders)))
