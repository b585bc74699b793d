"""One patch's code, step by step, for showing to the user."""

from dataclasses import dataclass

import numpy as np

from sparsegui.arrays import Array
from sparsegui.sparse.codes import SparseCodes
from sparsegui.sparse.dictionary import patch_shape


@dataclass(frozen=True)
class Pursuit:
    """Square `atoms` in the order chosen; `residuals[k]` is what the first k leave."""

    indices: Array
    coefficients: Array
    atoms: Array
    residuals: Array

    @property
    def patch(self) -> Array:
        return self.residuals[0]

    @property
    def errors(self) -> Array:
        """The RMS of each residual."""
        return np.sqrt(np.mean(self.residuals.reshape(len(self.residuals), -1) ** 2, axis=1))


def trace(patch: Array, code: SparseCodes) -> Pursuit:
    """Follow the code of a single flat patch."""
    count = code.counts[0]
    indices = code.indices[0, :count]
    atoms = code.atoms[indices]
    # OMP's residual after k steps is what the first k atoms cannot reach.
    basis = np.linalg.qr(atoms.T.astype(np.float64))[0].T
    reached = np.cumsum((basis @ patch.ravel())[:, None] * basis, axis=0)
    residuals = np.vstack([patch.ravel(), patch.ravel() - reached])
    square = -1, *patch_shape(patch.size)
    return Pursuit(
        indices, code.coefficients[0, :count], atoms.reshape(square), residuals.reshape(square)
    )
