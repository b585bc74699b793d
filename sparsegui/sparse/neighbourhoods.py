"""Coding a signal on each class's own nearest atoms, without negative weights."""

import numpy as np

from sparsegui.arrays import Array
from sparsegui.kernels import kernel
from sparsegui.sparse.nonnegative import pursue_nonnegative


@kernel(fastmath=True)
def code_by_class(
    signal: Array, atoms: Array, likeness: Array, starts: Array, counts: Array, ridge: float
) -> tuple[Array, Array, Array]:
    """Class c has the atoms `starts[c]` to `starts[c + 1]`, and uses the `counts[c]` most alike.

    Returns, a row a class, those atoms' numbers and coefficients, and then the squared errors with
    the ridge's penalty. `likeness` only chooses the atoms, so its rounding hardly matters.
    """
    chosen = np.zeros((len(counts), counts.max()), np.int64)
    codes, errors = np.zeros(chosen.shape), np.zeros(len(counts))
    for label in range(len(counts)):
        near = np.sort(_highest(likeness, starts[label], starts[label + 1], counts[label]))
        gram, correlations = np.empty((len(near), len(near))), np.empty(len(near))
        for row in range(len(near)):
            correlations[row] = _dot(atoms[near[row]], signal)
            for column in range(row + 1):
                gram[row, column] = gram[column, row] = _dot(atoms[near[row]], atoms[near[column]])
            gram[row, row] += ridge
        code = np.zeros(len(near))
        pursue_nonnegative(gram, correlations, len(near), code)
        chosen[label, : len(near)], codes[label, : len(near)] = near, code
        errors[label] = _dot(signal, signal) - (code * correlations).sum()
    return chosen, codes, errors


@kernel(fastmath=True, inline="always")
def _dot(first: Array, second: Array) -> float:
    total = np.float32(0)
    for place in range(len(first)):
        total += first[place] * second[place]
    return total  # type: ignore[return-value]


@kernel()
def _highest(values: Array, start: int, stop: int, count: int) -> Array:
    count = min(count, stop - start)
    places, kept = np.zeros(count, np.int64), np.full(count, -np.inf, np.float32)
    for place in range(start, stop):
        value = values[place]
        if value > kept[count - 1]:
            at = count - 1
            while at > 0 and kept[at - 1] < value:
                kept[at], places[at] = kept[at - 1], places[at - 1]
                at -= 1
            kept[at], places[at] = value, place
    return places
