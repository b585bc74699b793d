"""The compiled inner loops of batch OMP (Rubinstein, Zibulevsky and Elad 2008).

A signal's pursuit works on the Gram matrix alone. It keeps the orthonormalised Gram rows of the
chosen atoms, so a step is one pass: a new row, an update of the correlations, and their arg-max.
The residual energy falls by the square of each new projection; no residual is formed.

Helpers take whole arrays and row numbers, because a view costs two atomic reference counts.
"""

from typing import Any

import numpy as np

from sparsegui.arrays import Array
from sparsegui.kernels import kernel
from sparsegui.sparse.lanes import (
    WIDE,
    add,
    divide,
    item,
    largest,
    load_wide,
    multiply,
    multiply_add,
    smallest,
    splat_wide,
    store,
    where_larger,
    wide_lane_numbers,
)
from sparsegui.sparse.products import aligned_zeros, product

BLOCK = 16  # signals correlated in one go: their correlations stay in the first-level cache
TEAM = 4  # signals pursued in turns, so that one works while another waits for its arg-max
DEPENDENT = 1e-5  # an atom with less energy than this outside the chosen ones adds only rounding
EXHAUSTED = 1e-6  # correlations below this share of the signal's length are rounding


@kernel(fastmath=True)
def _energy(signals: Array, signal: int) -> float:
    total = 0.0
    for position in range(signals.shape[1]):
        total += float(np.float64(signals[signal, position]) ** 2)
    return total


@kernel(forceinline=True)
def _keep_larger(gains: Any, at: int, top: Any, places: Any) -> tuple[Any, Any]:
    return where_larger(gains, top, gains, top), where_larger(gains, top, splat_wide(at), places)


@kernel(forceinline=True)
def _first_largest(top: Any, places: Any) -> int:
    atoms = add(places, wide_lane_numbers())
    return int(smallest(where_larger(splat_wide(largest(top)), top, splat_wide(np.inf), atoms)))


@kernel(forceinline=True)
def _begin(correlations: Array, row: int, scale: float, work: Array, own: int) -> int:
    """Scale the correlations, so that their squares stay within float32; the first best atom."""
    width = correlations.shape[1]
    top = places = splat_wide(0)
    for at in range(0, width, WIDE):
        scaled = multiply(load_wide(correlations, row * width + at), splat_wide(scale))
        store(work, own + at, scaled)
        store(work, own + width + at, splat_wide(1))
        top, places = _keep_larger(multiply(scaled, scaled), at, top, places)
    return _first_largest(top, places)


@kernel(forceinline=True, error_model="numpy")
def _advance(
    gram: Array, atom: int, step: int, scale: float, work: Array, own: int, order_recursive: bool
) -> int:
    """Orthonormalise the atom's Gram row as the next row; take it out of the correlations.

    Returns the next atom: the first with the largest squared correlation, if order-recursive over
    the spare energy that it has outside the chosen atoms.
    """
    width, newest = gram.shape[1], own + (2 + step) * gram.shape[1]
    projection = splat_wide(-item(work, own + atom) * scale)
    top = places = splat_wide(0)
    for at in range(0, width, WIDE):
        new, row = load_wide(gram, atom * width + at), own + 2 * width
        while row < newest:  # a `for` would be unrolled, at more cost than these few rows have
            weight = multiply(splat_wide(item(work, row + atom)), splat_wide(-1))
            new, row = multiply_add(weight, load_wide(work, row + at), new), row + width
        new = multiply(new, splat_wide(scale))
        rest = multiply_add(projection, new, load_wide(work, own + at))
        spare = multiply_add(multiply(new, splat_wide(-1)), new, load_wide(work, own + width + at))
        store(work, own + at, rest)
        store(work, own + width + at, spare)
        store(work, newest + at, new)
        gains = multiply(rest, rest)
        if order_recursive:
            gains = where_larger(spare, splat_wide(DEPENDENT), divide(gains, spare), splat_wide(0))
        top, places = _keep_larger(gains, at, top, places)
    return _first_largest(top, places)


@kernel(error_model="numpy")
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
    # For each member: its correlations, each atom's spare energy, and the orthonormalised rows.
    size = (steps + 1) * width + 16
    work = aligned_zeros(TEAM * size)
    scales = np.zeros(TEAM * steps, np.float32)
    lengths, chosen = np.zeros(TEAM), np.zeros(TEAM, np.int64)
    atoms, weights = indices.reshape(-1), coefficients.reshape(-1)
    for team in range(0, len(signals), TEAM):
        if team % BLOCK == 0:
            product(signals[team : team + BLOCK], panels, correlations)
        members = min(TEAM, len(signals) - team)
        for member in range(members):
            signal, chosen[member] = np.uint64(team + member), -1
            energies[signal] = _energy(signals, signal)
            lengths[member] = np.sqrt(energies[signal])
            if energy_bound < energies[signal] < np.inf:
                row, scale = (team + member) % BLOCK, 1 / lengths[member]
                chosen[member] = _begin(correlations, row, scale, work, member * size)
        for step in range(steps):
            busy = False
            for member in range(members):
                atom, chosen[member], own = chosen[member], -1, member * size
                if atom < 0:
                    continue
                correlation, spare = item(work, own + atom), item(work, own + width + atom)
                if abs(correlation) <= EXHAUSTED or spare <= DEPENDENT:
                    continue
                signal, place = np.uint64(team + member), np.uint64((team + member) * steps + step)
                scale = scales[np.uint64(member * steps + step)] = np.float32(1) / np.sqrt(spare)
                projection = correlation * scale * lengths[member]
                atoms[place], weights[place], counts[signal] = atom, projection, step + 1
                energies[signal] -= projection**2
                if step + 1 < steps and energies[signal] > energy_bound:
                    chosen[member] = _advance(gram, atom, step, scale, work, own, order_recursive)
                    busy = True
            if not busy:
                break
        # From projections on the orthonormalised atoms to coefficients of the atoms themselves.
        for step in range(steps - 1, -1, -1):
            for member in range(members):
                if step < item(counts, team + member):
                    first = (team + member) * steps
                    value = item(weights, first + step) * item(scales, member * steps + step)
                    weights[np.uint64(first + step)] = value
                    at, place = member * size + 2 * width + item(atoms, first + step), first
                    end = at + step * width
                    while at < end:
                        weights[np.uint64(place)] -= item(work, at) * value
                        at, place = at + width, place + 1


@kernel()
def rebuild(indices: Array, coefficients: Array, counts: Array, atoms: Array) -> Array:
    """The signals that the codes describe."""
    signals = np.zeros((len(indices), atoms.shape[1]), np.float32)
    for signal in range(len(indices)):
        for step in range(counts[signal]):
            atom, weight = np.uint64(indices[signal, step]), coefficients[signal, step]
            for position in range(atoms.shape[1]):
                signals[signal, position] += weight * atoms[atom, position]
    return signals
