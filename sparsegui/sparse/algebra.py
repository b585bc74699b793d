"""Dense linear algebra in steps, since one large call of LAPACK cannot be cancelled."""

import numpy as np
from scipy import linalg

from sparsegui.arrays import Array
from sparsegui.parallel import chunks
from sparsegui.progress import Progress, reporting

GRAM_ROWS, FACTOR_ROWS = 1024, 256
MOST_IN_DOUBLES = 1500  # rows: with 2,500, a step takes 1.2 s in doubles and 0.6 s in floats


def gram_of(rows: Array, progress: Progress, doing: str) -> Array:
    """`rows @ rows.T`."""
    gram, parts = np.empty((len(rows),) * 2, rows.dtype), chunks(len(rows), GRAM_ROWS)
    blocks = [(one, other) for number, one in enumerate(parts) for other in parts[: number + 1]]
    for one, other in reporting(blocks, progress, doing):
        block = rows[one] @ rows[other].T
        gram[one, other], gram[other, one] = block, block.T
    return gram


def leading_eigenpairs(
    matrix: Array, count: int, progress: Progress, doing: str
) -> tuple[Array, Array]:
    """Of a symmetric matrix: its `count` largest eigenvalues, rising, and a column for each."""
    size = len(matrix)
    matrix = matrix.astype(float if size <= MOST_IN_DOUBLES else np.float32)
    reduce, apply = linalg.get_lapack_funcs(("sytrd", "ormqr"), [matrix])
    progress(0, doing)
    mirrors, diagonal, beside, scales, _ = reduce(matrix.T, 1, 64 * size, overwrite_a=True)
    progress(0.5, doing)
    wanted = {"select": "i", "select_range": (size - count, size - 1)} if count < size / 4 else {}
    values, axes = linalg.eigh_tridiagonal(diagonal, beside, **wanted)
    values, axes = values[-count:], axes[:, -count:]
    progress(0.7, doing)
    if size > 1:
        axes[1:] = apply("L", "N", mirrors[1:, :-1], scales, axes[1:], 64 * (size + 65))[0]
    return values.astype(float), axes


class SymmetricFactors:
    """A = L·D·Lᵀ by blocks, in A's place. Unlike Cholesky's, they exist also where rounding has
    left A not quite positive definite.
    """

    def __init__(self, matrix: Array, progress: Progress, doing: str) -> None:
        self._blocks, self._inverses = chunks(len(matrix), FACTOR_ROWS), list[Array]()
        self._factors = matrix  # L below the diagonal blocks, and D·Lᵀ above them
        for own in reporting(self._blocks, progress, doing):
            before, after = np.s_[: own.start], np.s_[own.stop :]
            matrix[own.start :, own] -= matrix[own.start :, before] @ matrix[before, own]
            self._inverses.append(np.linalg.inv(matrix[own, own]))
            matrix[own, after] = matrix[after, own].T
            matrix[after, own] = matrix[after, own] @ self._inverses[-1]

    def solve(self, columns: Array) -> Array:
        """A⁻¹ · `columns`."""
        found = np.array(columns, float, order="C")
        for own in self._blocks:
            found[own] -= self._factors[own, : own.start] @ found[: own.start]
        for own, inverse in zip(self._blocks[::-1], self._inverses[::-1], strict=True):
            found[own] = inverse @ (found[own] - self._factors[own, own.stop :] @ found[own.stop :])
        return found
