"""The compiled inner loops of batch OMP (Rubinstein, Zibulevsky and Elad 2008).

A signal's pursuit works on the Gram matrix alone. It keeps the orthonormalised Gram rows of the
chosen atoms, so a step is an arg-max, one new row and one update of the correlations. The residual
energy falls by the square of each new projection; no residual is formed.

Helpers take whole arrays and row numbers, because a view costs two atomic reference counts.
"""

import numpy as np
from numba import njit

from sparsegui.arrays import Array
from sparsegui.sparse.lanes import (
    LANES,
    add,
    divide,
    lane_numbers,
    largest,
    load,
    multiply,
    multiply_add,
    smallest,
    splat,
    store,
    where_larger,
)
from sparsegui.sparse.products import PANEL, aligned_zeros, product

BLOCK = 16  # signals correlated in one go: their correlations stay in the first-level cache
TEAM = 4  # signals pursued in turns, so that one works while another waits for its arg-max
DEPENDENT = 1e-5  # an atom with less energy than this outside the chosen ones adds only rounding
EXHAUSTED = 1e-6  # correlations below this share of the signal's length are rounding


@njit(nogil=True, cache=True, fastmath=True)
def _energy(signals: Array, signal: int) -> float:
    total = 0.0
    for position in range(signals.shape[1]):
        total += float(np.float64(signals[signal, position]) ** 2)
    return total


@njit(nogil=True, cache=True, forceinline=True, error_model="numpy")
def _best_atom(
    correlations: Array, row: int, spare: Array, member: int, scale: float, order_recursive: bool
) -> int:
    """The first atom with the largest squared correlation: if order-recursive, over the `spare`
    energy that it has outside the chosen atoms. `scale` keeps the squares within float32.
    """
    width = correlations.shape[1]
    top = top_atoms = splat(0)
    atoms = lane_numbers()
    for at in range(0, width, LANES):
        scaled = multiply(load(correlations, row * width + at), splat(scale))
        gains = multiply(scaled, scaled)
        if order_recursive:
            left = load(spare, member * width + at)
            gains = where_larger(left, splat(DEPENDENT), divide(gains, left), splat(0))
        top_atoms = where_larger(gains, top, atoms, top_atoms)
        top = where_larger(gains, top, gains, top)
        atoms = add(atoms, splat(LANES))
    return int(smallest(where_larger(splat(largest(top)), top, splat(width), top_atoms)))


@njit(nogil=True, cache=True, forceinline=True)
def _project_out(
    gram: Array,
    atom: int,
    step: int,
    projection: float,
    correlations: Array,
    row: int,
    member: int,
    factors: Array,
    rows: Array,
    spare: Array,
    order_recursive: bool,
) -> None:
    """Orthonormalise the atom's Gram row as the member's next; take it out of the correlations."""
    _, steps, width = rows.shape
    scale, first_row = splat(factors[member, step, step]), member * steps * width
    for at in range(0, width, PANEL):
        low, high = load(gram, atom * width + at), load(gram, atom * width + at + LANES)
        for earlier in range(step):
            weight, place = splat(factors[member, step, earlier]), first_row + earlier * width + at
            low = multiply_add(weight, load(rows, place), low)
            high = multiply_add(weight, load(rows, place + LANES), high)
        for half, values in ((at, low), (at + LANES, high)):
            new, own, left = multiply(values, scale), row * width + half, member * width + half
            store(rows, first_row + step * width + half, new)
            store(correlations, own, multiply_add(splat(-projection), new, load(correlations, own)))
            if order_recursive:
                store(spare, left, multiply_add(multiply(new, splat(-1)), new, load(spare, left)))


@njit(nogil=True, cache=True, forceinline=True)
def _back_substitute(
    factors: Array, member: int, coefficients: Array, signal: int, count: int
) -> None:
    """Turn projections on the orthonormalised atoms into coefficients of the atoms themselves."""
    for step in range(count - 1, -1, -1):
        value = coefficients[signal, step] * factors[member, step, step]
        coefficients[signal, step] = value
        for earlier in range(step):
            coefficients[signal, earlier] += factors[member, step, earlier] * value


@njit(nogil=True, cache=True, error_model="numpy")
def pursue(
    signals: Array,
    panels: Array,
    gram: Array,
    energy_bound: float,
    order_recursive: bool,
    indices: Array,
    coefficients: Array,
    counts: Array,
    energies: Array,
) -> None:
    """Code `signals` on unit atoms, filling the last four arrays (which come zeroed)."""
    width, steps = gram.shape[1], indices.shape[1]
    correlations = aligned_zeros(BLOCK * width).reshape(BLOCK, width)
    rows = aligned_zeros(TEAM * steps * width).reshape(TEAM, steps, width)
    spare = aligned_zeros(TEAM * width).reshape(TEAM, width)
    # Cholesky factors of the chosen atoms, negated, and with the diagonal inverted.
    factors = np.zeros((TEAM, steps, steps), np.float32)
    scales, chosen = np.zeros(TEAM, np.float32), np.zeros(TEAM, np.int64)
    for team in range(0, len(signals), TEAM):
        if team % BLOCK == 0:
            product(signals[team : team + BLOCK], panels, correlations)
        members = min(TEAM, len(signals) - team)
        for member in range(members):
            energies[team + member] = _energy(signals, team + member)
            scales[member] = 1 / np.sqrt(energies[team + member])
            for at in range(0, width, LANES):
                store(spare, member * width + at, splat(1))
        for step in range(steps):
            busy = False
            for member in range(members):
                signal, chosen[member] = team + member, -1
                if counts[signal] == step and energy_bound < energies[signal] < np.inf:
                    chosen[member] = _best_atom(
                        correlations, signal % BLOCK, spare, member, scales[member], order_recursive
                    )
                    busy = True
            if not busy:
                break
            for member in range(members):
                signal, atom = team + member, chosen[member]
                row = signal % BLOCK
                if atom < 0 or abs(correlations[row, atom]) * scales[member] <= EXHAUSTED:
                    continue
                outside = np.float32(1)
                for earlier in range(step):
                    factors[member, step, earlier] = -rows[member, earlier, atom]
                    outside -= rows[member, earlier, atom] * rows[member, earlier, atom]
                if outside <= DEPENDENT:
                    continue
                factors[member, step, step] = np.float32(1) / np.sqrt(outside)
                projection = correlations[row, atom] * factors[member, step, step]
                indices[signal, step], coefficients[signal, step] = atom, projection
                counts[signal] += 1
                energies[signal] -= np.float64(projection) ** 2
                if step + 1 < steps and energies[signal] > energy_bound:
                    _project_out(
                        gram,
                        atom,
                        step,
                        projection,
                        correlations,
                        row,
                        member,
                        factors,
                        rows,
                        spare,
                        order_recursive,
                    )
        for member in range(members):
            _back_substitute(factors, member, coefficients, team + member, counts[team + member])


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
