"""K-SVD dictionary learning (Aharon, Elad and Bruckstein 2006)."""

from collections.abc import Iterator

import numpy as np

from sparsegui.arrays import Array
from sparsegui.kernels import kernel
from sparsegui.progress import Progress, silent
from sparsegui.sparse.codes import SparseCodes
from sparsegui.sparse.learning import LearningRound, alternate
from sparsegui.sparse.omp import Coder


def ksvd(
    signals: Array,
    start: Array,
    max_atoms: int = 8,
    tolerance: float | None = None,
    rounds: int = 20,
    progress: Progress = silent,
    *,
    order_recursive: bool = True,
    reseed: bool = True,
) -> Iterator[LearningRound]:
    """Minimise ‖X − WD‖ over atoms D and sparse codes W, from the atoms `start`; yields each round.

    A round codes by OMP, then refits each atom and its coefficients to the residual of the signals
    that use it, by one power step.
    """
    signals = np.asarray(signals, np.float32)

    def code(atoms: Array, stage: Progress) -> SparseCodes:
        return Coder(atoms, order_recursive).code(signals, max_atoms, tolerance, stage)

    def update(codes: SparseCodes) -> tuple[Array, Array]:
        atoms, residuals = codes.atoms.copy(), signals - codes.reconstruct()
        _refit_atoms(atoms, residuals, *_uses_by_atom(codes))
        return atoms, residuals

    return alternate(signals, start, code, update, rounds, progress, reseed)


def _uses_by_atom(codes: SparseCodes) -> tuple[Array, Array, Array]:
    """Atom k serves `users[bounds[k]:bounds[k + 1]]`, with those `weights`."""
    users, steps = np.nonzero(codes.coefficients)
    used = codes.indices[users, steps]
    order = np.argsort(used, kind="stable")
    bounds = np.searchsorted(used[order], np.arange(len(codes.atoms) + 1))
    return users[order], codes.coefficients[users, steps][order], bounds


@kernel(fastmath=True)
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
