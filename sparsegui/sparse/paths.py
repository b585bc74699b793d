"""One signal's code by three solvers, as their penalties fall."""

from dataclasses import dataclass

import numpy as np

from sparsegui.arrays import Array
from sparsegui.sparse.homotopy import lasso_path
from sparsegui.sparse.learning import unit_rows
from sparsegui.sparse.omp import Coder
from sparsegui.sparse.thresholding import HALF_THRESHOLD, half_thresholding

STEPS, LOWEST, MOST_ATOMS = 60, 0.01, 32  # the last penalty is this share of the first


@dataclass(frozen=True)
class Paths:
    """Each solver's coefficients, penalties × `atoms`. Those are the ones that any of them uses.

    A penalty is given as the least coefficient that a lone atom of unit length needs to be used,
    so that it means the same to all three.
    """

    signal: Array
    penalties: Array
    indices: Array
    atoms: Array
    codes: dict[str, Array]

    def step_within(self, solver: str, count: int) -> int:
        """The last penalty before that solver uses more atoms."""
        over = np.count_nonzero(self.codes[solver], axis=1) > count
        return max(0, int(np.append(over, True).argmax()) - 1)


class PathFinder:
    def __init__(self, atoms: Array) -> None:
        self._atoms = unit_rows(atoms)
        self._coder, self._gram = Coder(self._atoms), self._atoms @ self._atoms.T

    def paths(self, signal: Array) -> Paths:
        correlations = self._atoms @ signal
        penalties = max(float(np.abs(correlations).max()), 1e-6) * np.geomspace(1.05, LOWEST, STEPS)
        scaled = correlations / penalties[:, None]  # so that one call solves for all penalties
        lasso = penalties[:, None] * lasso_path(self._gram, scaled, 1, MOST_ATOMS)
        greedy = self._coder.code(signal, min(MOST_ATOMS, len(self._atoms)), penalties[-1])
        order = greedy.indices[0, : greedy.counts[0]]
        used = np.union1d(order, np.flatnonzero(lasso.any(axis=0)))
        atoms, lasso = self._atoms[used].astype(float), lasso[:, used]
        codes = {
            "OMP": _greedy(signal, atoms, np.searchsorted(used, order), penalties),
            "Lasso": lasso,
            "L1/2": _half(signal, atoms, lasso, penalties),
        }
        return Paths(signal, penalties, used, atoms, codes)


def _greedy(signal: Array, atoms: Array, order: Array, penalties: Array) -> Array:
    """Of OMP's steps, the one with the least ‖x − wD‖² + penalty²·‖w‖₀."""
    steps = np.zeros((len(order) + 1, len(atoms)))
    for count in range(1, len(steps)):
        steps[count, order[:count]] = np.linalg.lstsq(atoms[order[:count]].T, signal)[0]
    errors = np.square(signal - steps @ atoms).sum(axis=1)
    return steps[(errors + penalties[:, None] ** 2 * np.arange(len(steps))).argmin(axis=1)]


def _half(signal: Array, atoms: Array, starts: Array, penalties: Array) -> Array:
    """From the L1 codes. Signals are scaled as for those, to a threshold of 1."""
    if not len(atoms):
        return starts
    gram, scales = atoms @ atoms.T, penalties[:, None]
    largest, penalty = float(np.linalg.eigvalsh(gram)[-1]), HALF_THRESHOLD**-1.5
    return scales * half_thresholding(
        gram, atoms @ signal / scales, penalty, largest, starts / scales
    )
