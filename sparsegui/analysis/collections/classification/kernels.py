"""Kernels of distance, each 1 at none. Distances are squared, and over the typical one."""

from collections.abc import Callable

import numpy as np

from sparsegui.arrays import Array
from sparsegui.progress import Progress, silent
from sparsegui.sparse.algebra import gram_of

KERNELS: dict[str, Callable[[Array], Array]] = {
    "gaussian": lambda squared: np.exp(-squared),
    "laplacian": lambda squared: np.exp(-np.sqrt(squared)),
    "rational": lambda squared: 1 - squared / (squared + 1),
}


class Distances:
    """To a set of examples, in units of the mean squared distance between two of them."""

    def __init__(self, examples: Array) -> None:
        self._mean = examples.mean(axis=0)
        self._scale = np.float32(np.sqrt(2 * examples.var(axis=0, dtype=float).sum()) or 1)
        self._examples = (examples - self._mean) / self._scale
        self._energies = np.einsum("ij,ij->i", self._examples, self._examples)

    def of(self, vectors: Array) -> Array:
        moved = (vectors - self._mean) / self._scale
        return (
            self._energies + (moved**2).sum(axis=1)[:, None] - 2 * moved @ self._examples.T
        ).clip(0)

    def among(self, rows: Array | slice = slice(None), progress: Progress = silent) -> Array:
        some, energies = self._examples[rows], self._energies[rows]
        squared = (energies + energies[:, None] - 2 * gram_of(some, progress, "Training")).clip(0)
        np.fill_diagonal(squared, 0)
        return squared
