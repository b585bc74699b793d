"""What a solver returns."""

from dataclasses import dataclass

import numpy as np

from sparsegui.arrays import Array
from sparsegui.sparse.omp_kernel import rebuild


@dataclass(frozen=True)
class SparseCodes:
    """Signal i is about Σ coefficients[i, j] · atoms[indices[i, j]], over j < counts[i].

    Atoms stand in the order they were chosen; the places after `counts[i]` hold zeros.
    """

    atoms: Array
    indices: Array
    coefficients: Array
    counts: Array

    def reconstruct(self) -> Array:
        """The coded signals, one a row."""
        return rebuild(self.indices, self.coefficients, self.counts, self.atoms)

    def dense(self) -> Array:
        """The codes as a signals × atoms matrix."""
        matrix = np.zeros((len(self.indices), len(self.atoms)), np.float32)
        np.add.at(matrix, (np.arange(len(matrix))[:, None], self.indices), self.coefficients)
        return matrix

    def uses(self) -> Array:
        """How many signals use each atom."""
        return np.bincount(self.indices[self.coefficients != 0], minlength=len(self.atoms))
