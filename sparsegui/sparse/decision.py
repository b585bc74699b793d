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
