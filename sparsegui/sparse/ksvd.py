"""K-SVD dictionary learning (Aharon, Elad and Bruckstein 2006)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numba import njit

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.progress import Progress, silent, span
from sparsegui.sparse.codes import SparseCodes
from sparsegui.sparse.omp import omp

DUPLICATE_COHERENCE = 0.99
FEWEST_USES = 4  # an atom with fewer users has only memorised them


@dataclass(frozen=True)
class LearningRound:
    """The unit atoms after a round, and the root-mean-square error that they leave."""

    atoms: Array
    error: float


def ksvd(
    signals: Array,
    start: Array,
    max_atoms: int = 8,
    tolerance: float | None = None,
    rounds: int = 20,
    progress: Progress = silent,
) -> Iterator[LearningRound]:
    """Minimise ‖X − WD‖ over atoms D and sparse codes W, from the atoms `start`; yields each round.

    A round codes by OMP, then refits each atom and its coefficients to the residual of the signals
    that use it, by one power step. Idle and duplicate atoms restart from the worst-coded signals.
    """
    signals = np.asarray(signals, np.float32)
    if np.count_nonzero(signals.any(axis=1)) < len(start):
        raise InputError(f"Learning {len(start)} atoms needs at least as many non-zero signals.")
    atoms = _unit(start)
    for number in range(rounds):
        stage = span(progress, number / rounds, (number + 1) / rounds)
        codes = omp(signals, atoms, max_atoms, tolerance, order_recursive=False, progress=stage)
        residuals = signals - codes.reconstruct()
        users, weights, bounds = _uses_by_atom(codes)
        _refit_atoms(atoms, residuals, users, weights, bounds)
        yield LearningRound(atoms.copy(), float(np.sqrt(np.mean(residuals**2, dtype=np.float64))))
        _reseed(atoms, np.diff(bounds), signals, residuals)


def _unit(rows: Array) -> Array:
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.ascontiguousarray(rows / np.where(lengths > 0, lengths, 1), np.float32)


def _uses_by_atom(codes: SparseCodes) -> tuple[Array, Array, Array]:
    """Atom k serves `users[bounds[k]:bounds[k + 1]]`, with those `weights`."""
    users, steps = np.nonzero(codes.coefficients)
    used = codes.indices[users, steps]
    order = np.argsort(used, kind="stable")
    bounds = np.searchsorted(used[order], np.arange(len(codes.atoms) + 1))
    return users[order], codes.coefficients[users, steps][order], bounds


@njit(nogil=True, cache=True, fastmath=True)
def _refit_atoms(
    atoms: Array, residuals: Array, users: Array, weights: Array, bounds: Array
) -> None:
    length = atoms.shape[1]
    for atom in range(len(atoms)):
        direction = np.zeros(length)
        for use in range(bounds[atom], bounds[atom + 1]):
            user, weight = users[use], weights[use]
            for position in range(length):
                residuals[user, position] += weight * atoms[atom, position]
                direction[position] += weight * residuals[user, position]
        size = np.sqrt(np.sum(direction**2))
        if size > 0:
            for position in range(length):
                atoms[atom, position] = direction[position] / size
        for use in range(bounds[atom], bounds[atom + 1]):
            user, weight = users[use], np.float32(0)
            for position in range(length):
                weight += residuals[user, position] * atoms[atom, position]
            for position in range(length):
                residuals[user, position] -= weight * atoms[atom, position]


def _reseed(atoms: Array, uses: Array, signals: Array, residuals: Array) -> None:
    duplicate = np.triu(np.abs(atoms @ atoms.T), 1).max(axis=0) > DUPLICATE_COHERENCE
    spare = np.flatnonzero(duplicate | (uses < FEWEST_USES))
    worst = np.argsort(-np.einsum("ij,ij->i", residuals, residuals), kind="stable")[: len(spare)]
    atoms[spare] = _unit(signals[worst])
