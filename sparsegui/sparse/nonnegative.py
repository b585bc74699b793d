"""Non-negative matching pursuit: Lawson and Hanson's active set, stopped after so many atoms."""

import numpy as np

from sparsegui.arrays import Array
from sparsegui.kernels import kernel

NEGLIGIBLE = 1e-9  # of the largest correlation


def nonnegative_pursuit(
    gram: Array, correlations: Array, max_atoms: int, ridge: float = 0.0
) -> Array:
    """Greedily solve min ‖x − wD‖² + ridge·‖w‖² subject to w ≥ 0 and ‖w‖₀ ≤ max_atoms.

    `gram` is DDᵀ, and each row of `correlations` is xDᵀ for one signal. Returns a w a row. With
    `max_atoms` as large as the dictionary, this is the exact non-negative least-squares answer.
    """
    correlations = np.array(correlations, float, order="C", ndmin=2)
    codes = np.zeros(correlations.shape)
    gram = np.array(gram, float, order="C")
    gram[np.diag_indices(len(gram))] += ridge
    _pursue_each(gram, correlations, min(max_atoms, len(gram)), codes)
    return codes


@kernel()
def _pursue_each(gram: Array, correlations: Array, max_atoms: int, codes: Array) -> None:
    for signal in range(len(codes)):
        pursue_nonnegative(gram, correlations[signal], max_atoms, codes[signal])


@kernel()
def pursue_nonnegative(gram: Array, correlations: Array, max_atoms: int, code: Array) -> None:
    """Fill `code`, which starts as zeros, for one signal."""
    active, trial = np.zeros(max_atoms, np.int64), np.zeros(max_atoms)
    factor, gains = np.zeros((max_atoms, max_atoms)), np.zeros(len(code))
    floor, count = NEGLIGIBLE * np.abs(correlations).max(), 0
    for _ in range(4 * max_atoms):  # an atom can leave and come back
        if count == max_atoms:
            return
        for atom in range(len(code)):
            gains[atom] = correlations[atom]
        for place in range(count):
            row, weight = gram[active[place]], code[active[place]]
            for atom in range(len(code)):
                gains[atom] -= weight * row[atom]
        active[count] = best = gains.argmax()
        if not gains[best] > floor or not _extend(factor, gram, active, count):
            return
        count = _refit(factor, gram, correlations, active, count + 1, code, trial)


@kernel()
def _refit(
    factor: Array,
    gram: Array,
    correlations: Array,
    active: Array,
    count: int,
    code: Array,
    trial: Array,
) -> int:
    """Move toward the least-squares fit, dropping atoms that reach zero. Returns how many stay."""
    while True:
        _solve(factor, correlations, active, count, trial)
        step, leaving = 1.0, -1
        for place in range(count):
            now = code[active[place]]
            if trial[place] < 0 and now / (now - trial[place]) < step:
                step, leaving = now / (now - trial[place]), place
        for place in range(count):
            code[active[place]] += step * (trial[place] - code[active[place]])
        if leaving < 0:
            return count
        code[active[leaving]] = 0
        count -= 1
        for place in range(leaving, count):
            active[place] = active[place + 1]
            _extend(factor, gram, active, place)


@kernel()
def _extend(factor: Array, gram: Array, active: Array, place: int) -> bool:
    """Add a row to the Cholesky factor. False if that atom lies in the span of the others."""
    row = gram[active[place]]
    rest = row[active[place]]
    for column in range(place):
        value = row[active[column]]
        for inner in range(column):
            value -= factor[place, inner] * factor[column, inner]
        factor[place, column] = value / factor[column, column]
        rest -= factor[place, column] ** 2
    factor[place, place] = np.sqrt(max(rest, 0.0))
    return rest > 1e-12 * row[active[place]]


@kernel()
def _solve(factor: Array, correlations: Array, active: Array, count: int, result: Array) -> None:
    for place in range(count):
        value = correlations[active[place]]
        for inner in range(place):
            value -= factor[place, inner] * result[inner]
        result[place] = value / factor[place, place]
    for place in range(count - 1, -1, -1):
        value = result[place]
        for inner in range(place + 1, count):
            value -= factor[inner, place] * result[inner]
        result[place] = value / factor[place, place]
