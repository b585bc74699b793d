"""The compiled inner loops of batch OMP (Rubinstein, Zibulevsky and Elad 2008).

A signal's pursuit works on the Gram matrix alone. It keeps the orthonormalised Gram rows of the
chosen atoms, so a step is an arg-max, one new row and one update of the correlations. The residual
energy falls by the square of each new projection; no residual is formed.
"""

import numpy as np
from numba import njit

from sparsegui.arrays import Array
from sparsegui.sparse.lanes import (
    LANES,
    add,
    lane_numbers,
    largest,
    load,
    magnitude,
    multiply,
    multiply_add,
    smallest,
    splat,
    store,
    where_larger,
)

PANEL = 2 * LANES  # atoms handled in one go; dictionaries are padded to a multiple
BLOCK = 32  # signals correlated in one go: their correlations stay in the first-level cache
TEAM = 4  # signals pursued in turns, so that one works while another waits for its arg-max
DEPENDENT = 1e-5  # an atom with less energy than this outside the chosen ones adds only rounding
EXHAUSTED = 1e-6  # correlations below this share of the signal's length are rounding


@njit(nogil=True, cache=True)
def aligned_zeros(size: int) -> Array:
    """Float32 zeros that start on a cache line; a vector that straddles two loads at half speed."""
    padded = np.zeros(size + 16, np.float32)
    start = -(np.int64(padded.ctypes.data) // 4) % 16
    return padded[start : start + size]


@njit(nogil=True, cache=True)
def correlate(signals: Array, panels: Array, products: Array) -> None:
    """Write each signal's products with all atoms to a row of the flat `products`.

    Not left to BLAS, whose rounding depends on a signal's place in the batch and whose threads
    would fight ours. `products` has room for a multiple of four rows.
    """
    count, length = signals.shape
    width = panels.shape[0] * PANEL
    for panel in range(panels.shape[0]):
        for first in range(0, count, 4):
            last = count - 1
            second, third, fourth = min(first + 1, last), min(first + 2, last), min(first + 3, last)
            low1 = low2 = low3 = low4 = high1 = high2 = high3 = high4 = splat(0)
            for position in range(length):
                at = (panel * length + position) * PANEL
                low, high = load(panels, at), load(panels, at + LANES)
                value = splat(signals[np.uint64(first), position])
                low1, high1 = multiply_add(value, low, low1), multiply_add(value, high, high1)
                value = splat(signals[np.uint64(second), position])
                low2, high2 = multiply_add(value, low, low2), multiply_add(value, high, high2)
                value = splat(signals[np.uint64(third), position])
                low3, high3 = multiply_add(value, low, low3), multiply_add(value, high, high3)
                value = splat(signals[np.uint64(fourth), position])
                low4, high4 = multiply_add(value, low, low4), multiply_add(value, high, high4)
            at = first * width + panel * PANEL
            for low, high in ((low1, high1), (low2, high2), (low3, high3), (low4, high4)):
                store(products, at, low)
                store(products, at + LANES, high)
                at += width


@njit(nogil=True, cache=True, fastmath=True)
def _energy(signals: Array, signal: int) -> float:
    total = 0.0
    for position in range(signals.shape[1]):
        total += float(np.float64(signals[signal, position]) ** 2)
    return total


@njit(nogil=True, cache=True, forceinline=True)
def _strongest(correlations: Array, start: int, width: int) -> int:
    """The first atom whose correlation has the largest magnitude."""
    top = top_atoms = splat(0)
    atoms = lane_numbers()
    for at in range(start, start + width, LANES):
        sizes = magnitude(load(correlations, at))
        top_atoms = where_larger(sizes, top, atoms, top_atoms)
        top = where_larger(sizes, top, sizes, top)
        atoms = add(atoms, splat(LANES))
    return int(smallest(where_larger(splat(largest(top)), top, splat(width), top_atoms)))


@njit(nogil=True, cache=True, error_model="numpy")
def pursue(
    signals: Array,
    panels: Array,
    gram: Array,
    energy_bound: float,
    indices: Array,
    coefficients: Array,
    counts: Array,
    energies: Array,
) -> None:
    """Code `signals` on unit atoms, filling the last four arrays (which come zeroed)."""
    width, steps = gram.shape[1], indices.shape[1]
    correlations = aligned_zeros(BLOCK * width)
    rows = aligned_zeros(TEAM * steps * width)
    factor = np.zeros((TEAM, steps, steps), np.float32)  # Cholesky; the diagonal holds inverses
    floors = np.zeros(TEAM, np.float32)
    next_atoms = np.zeros(TEAM, np.int64)
    for block in range(0, len(signals), BLOCK):
        block_end = min(block + BLOCK, len(signals))
        correlate(signals[block:block_end], panels, correlations)
        for team in range(block, block_end, TEAM):
            members = min(TEAM, block_end - team)
            for member in range(members):
                energies[team + member] = _energy(signals, team + member)
                floors[member] = EXHAUSTED * np.sqrt(energies[team + member])
            for step in range(steps):
                busy = False
                for member in range(members):
                    if counts[team + member] == step and energies[team + member] > energy_bound:
                        start = (team + member - block) * width
                        next_atoms[member] = _strongest(correlations, start, width)
                        busy = True
                    else:
                        next_atoms[member] = -1
                if not busy:
                    break
                for member in range(members):
                    signal, atom = team + member, next_atoms[member]
                    if atom < 0:
                        continue
                    start, own_rows = (signal - block) * width, member * steps * width
                    outside = np.float32(1)
                    for earlier in range(step):
                        overlap = rows[own_rows + earlier * width + atom]
                        factor[member, step, earlier] = -overlap
                        outside -= overlap * overlap
                    if outside < DEPENDENT or abs(correlations[start + atom]) <= floors[member]:
                        continue
                    scale = np.float32(1) / np.sqrt(outside)
                    projection = correlations[start + atom] * scale
                    factor[member, step, step] = scale
                    indices[signal, step], coefficients[signal, step] = atom, projection
                    counts[signal] = step + 1
                    energies[signal] -= np.float64(projection) ** 2
                    if step + 1 == steps or energies[signal] <= energy_bound:
                        continue
                    for at in range(0, width, PANEL):
                        low = load(gram, atom * width + at)
                        high = load(gram, atom * width + at + LANES)
                        for earlier in range(step):
                            weight = splat(factor[member, step, earlier])
                            row = own_rows + earlier * width + at
                            low = multiply_add(weight, load(rows, row), low)
                            high = multiply_add(weight, load(rows, row + LANES), high)
                        for half, values in ((at, low), (at + LANES, high)):
                            values = multiply(values, splat(scale))
                            store(rows, own_rows + step * width + half, values)
                            before = load(correlations, start + half)
                            after = multiply_add(splat(-projection), values, before)
                            store(correlations, start + half, after)
            for member in range(members):
                signal = team + member
                for step in range(counts[signal] - 1, -1, -1):
                    value = coefficients[signal, step] * factor[member, step, step]
                    coefficients[signal, step] = value
                    for earlier in range(step):
                        coefficients[signal, earlier] += factor[member, step, earlier] * value


@njit(nogil=True, cache=True)
def rebuild(indices: Array, coefficients: Array, counts: Array, atoms: Array) -> Array:
    """The signals that the codes describe."""
    signals = np.zeros((len(indices), atoms.shape[1]), np.float32)
    for signal in range(len(indices)):
        for step in range(counts[signal]):
            atom, weight = np.uint64(indices[signal, step]), coefficients[signal, step]
            for position in range(atoms.shape[1]):
                signals[signal, position] += weight * atoms[atom, position]
    return signals
