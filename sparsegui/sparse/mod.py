"""The method of optimal directions (Engan, Aase and Husøy 1999)."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import linalg, sparse

from sparsegui.arrays import Array
from sparsegui.progress import Progress, silent
from sparsegui.sparse.codes import SparseCodes
from sparsegui.sparse.learning import LearningRound, alternate, unit_rows
from sparsegui.sparse.omp import omp

RIDGE = 1e-9  # of the mean atom's energy: an atom that nothing uses stays where it is


def mod(
    signals: Array, start: Array, max_atoms: int = 8, rounds: int = 20, progress: Progress = silent
) -> Iterator[LearningRound]:
    """Code the signals X by OMP as W, then set all atoms at once: D = (WᵀW)⁻¹WᵀX."""
    signals = np.asarray(signals, np.float32)

    def code(atoms: Array, stage: Progress) -> SparseCodes:
        return omp(signals, atoms, max_atoms, progress=stage)

    def update(codes: SparseCodes) -> tuple[Array, Array]:
        starts = np.arange(len(signals) + 1) * codes.indices.shape[1]
        entries = codes.coefficients.ravel().astype(float), codes.indices.ravel(), starts
        weights = sparse.csr_array(entries, (len(signals), len(codes.atoms)))
        gram = (weights.T @ weights).toarray()
        ridge = RIDGE * gram.trace() / len(gram)
        factor = linalg.cho_factor(gram + ridge * np.eye(len(gram)))
        atoms = linalg.cho_solve(factor, weights.T @ signals + ridge * codes.atoms)
        fitted = replace(codes, atoms=np.ascontiguousarray(atoms, np.float32))
        return unit_rows(atoms), signals - fitted.reconstruct()

    return alternate(signals, start, code, update, rounds, progress)
