"""Orthogonal matching pursuit (Pati, Rezaiifar and Krishnaprasad 1993)."""

import numpy as np
from numpy.typing import ArrayLike

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.parallel import chunks, parallel_map
from sparsegui.progress import Progress, silent
from sparsegui.sparse.codes import SparseCodes
from sparsegui.sparse.lanes import WIDE
from sparsegui.sparse.omp_kernel import pursue
from sparsegui.sparse.products import PANEL, aligned_zeros, product

CHUNK = 4096  # signals a thread takes at a time: a few milliseconds of work


def omp(
    signals: ArrayLike,
    atoms: ArrayLike,
    max_atoms: int = 8,
    tolerance: float | None = None,
    *,
    order_recursive: bool = True,
    progress: Progress = silent,
) -> SparseCodes:
    """Greedily solve min ‖x − wD‖₂ subject to ‖w‖₀ ≤ max_atoms, for each row x of `signals`.

    A signal stops early once its residual's length is at most `tolerance`. Atoms, the rows of D,
    need not have unit length. Each step takes the atom that lowers the residual most; without
    `order_recursive`, the one that correlates most with it, as the textbook does.
    """
    return Coder(atoms, order_recursive).code(signals, max_atoms, tolerance, progress)


class Coder:
    """A dictionary laid out for the kernel, for coding many batches on the same atoms."""

    def __init__(self, atoms: ArrayLike, order_recursive: bool = True) -> None:
        self._order_recursive = bool(order_recursive)
        self.atoms = _as_rows(atoms, "atoms").astype(np.float32, order="C")
        if not self.atoms.size or not np.isfinite(self.atoms).all():
            raise InputError("The atoms must be finite numbers, and there must be at least one.")
        count, length = self.atoms.shape
        lengths = np.linalg.norm(self.atoms.astype(np.float64), axis=1)
        self._scales = (1 / np.where(lengths > 0, lengths, 1)).astype(np.float32)
        width = -(-count // WIDE) * WIDE
        unit = np.zeros((width, length), np.float32)
        unit[:count] = self.atoms * self._scales[:, None]
        self._panels = aligned_zeros(unit.size).reshape(-1, length, PANEL)
        self._panels[:] = unit.reshape(-1, PANEL, length).transpose(0, 2, 1)
        self._gram = aligned_zeros(width * width).reshape(width, width)
        product(unit, self._panels, self._gram)

    def code(
        self,
        signals: ArrayLike,
        max_atoms: int = 8,
        tolerance: float | None = None,
        progress: Progress = silent,
    ) -> SparseCodes:
        """See `omp`."""
        rows = _as_rows(signals, "signals")
        self._check(rows, max_atoms, tolerance)
        indices = np.zeros((len(rows), min(max_atoms, rows.shape[1])), np.int32)
        coefficients = np.zeros(indices.shape, np.float32)
        counts = np.zeros(len(rows), np.int32)
        energy_bound = float(tolerance or 0) ** 2

        def code_chunk(part: slice) -> int:
            chunk = np.require(rows[part], np.float32, ["C", "W"])
            energies = np.zeros(len(chunk))
            codes = indices[part], coefficients[part], counts[part]
            pursue(
                chunk,
                self._panels,
                self._scales,
                self._gram,
                energy_bound,
                self._order_recursive,
                *codes,
                energies,
            )
            if not np.isfinite(energies).all():
                raise InputError("The signals hold values that are not finite numbers.")
            return int(part.stop)

        parts = chunks(len(rows), CHUNK)
        for done in parallel_map(code_chunk, parts, at_once=len(parts)):
            progress(done / len(rows), "Coding")
        return SparseCodes(self.atoms, indices, coefficients, counts)

    def _check(self, signals: Array, max_atoms: int, tolerance: float | None) -> None:
        count, length = self.atoms.shape
        if signals.shape[1] != length:
            raise InputError(f"The signals have {signals.shape[1]} values, the atoms {length}.")
        if not 1 <= max_atoms <= count:
            raise InputError(
                f"max_atoms is {max_atoms}, but must be from 1 to the number of atoms, {count}."
            )
        if tolerance is not None and not tolerance >= 0:
            raise InputError(f"tolerance is {tolerance}, but must be 0 or more.")


def _as_rows(values: ArrayLike, name: str) -> Array:
    rows = np.atleast_2d(np.asarray(values))
    if rows.ndim != 2 or rows.dtype.kind not in "buif":
        raise InputError(f"The {name} must be a table of real numbers, one a row.")
    return rows
