"""What every classifier returns: a code, and how well each class alone rebuilds the signal."""

from dataclasses import dataclass

import numpy as np

from sparsegui.arrays import Array


@dataclass(frozen=True)
class Decision:
    """`coefficients` and `atom_classes` have an entry an atom, and `residuals` one a class."""

    coefficients: Array
    atom_classes: Array
    residuals: Array
    rejected: bool = False  # as like none of the classes

    @property
    def label(self) -> int:
        return int(self.residuals.argmin())

    @property
    def runner_up(self) -> int:
        return int(np.argsort(self.residuals, kind="stable")[1])

    @property
    def margin(self) -> float:
        """By what share the least residual undercuts the next: 0 for a tie, at most 1."""
        least, second = self.residuals[[self.label, self.runner_up]]
        return float(1 - least / second) if second > 0 else 0.0


def class_errors(signal: Array, atoms: Array, code: Array, classes: Array, count: int) -> Array:
    """‖x − δ_c(w)D‖² for each class c, where δ_c keeps only that class's coefficients."""
    used = np.flatnonzero(code)
    by_class = (classes[used] == np.arange(count)[:, None]) * code[used]
    return ((signal - by_class @ atoms[used]) ** 2).sum(axis=1)


def class_residuals(
    energy: float, correlations: Array, gram: Array, code: Array, classes: Array, count: int
) -> Array:
    """The same errors' roots from products alone, √(xᵀx − 2δᵀk + δᵀKδ), as a kernel needs."""
    used = np.flatnonzero(code)
    weights, own = code[used].astype(float), classes[used]
    within = (gram[np.ix_(used, used)] * (own[:, None] == own)) @ weights
    gained = np.bincount(own, weights * (2 * correlations[used] - within), count)
    return np.sqrt(np.maximum(energy - gained, 0))
