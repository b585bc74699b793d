"""The compiled inner loops of batch OMP (Rubinstein, Zibulevsky and Elad 2008).

A signal's pursuit works on the Gram matrix alone. It keeps the orthonormalised Gram rows of the
chosen atoms, so a step is one pass: a new row, an update of the correlations, and their arg-max.
The residual energy falls by the square of each new projection; no residual is formed.

Helpers take whole arrays and offsets, because a view costs two atomic reference counts.
"""

from typing import Any

import numpy as np

from sparsegui.arrays import Array
from sparsegui.kernels import kernel
from sparsegui.sparse.lanes import (
    LANES,
    WIDE,
    divide,
    first_reaching,
    folded,
    item,
    larger,
    largest,
    load,
    load_wide,
    multiply,
    multiply_add,
    smallest,
    splat,
    splat_wide,
    store,
    where_larger,
)
from sparsegui.sparse.products import aligned_zeros, product

BLOCK = 12  # signals correlated in one go: their correlations stay in the first-level cache
TEAM = 4  # signals pursued in turns, so that one works while another waits for its arg-max
DEPENDENT = 1e-5  # an atom with less energy than this outside the chosen ones adds only rounding
EXHAUSTED = 1e-6  # correlations below this share of the signal's length are rounding
# A member's work starts with each lane's best gain and its place. Then come rows of an item an
# atom: the correlations, the spare energy outside the chosen atoms, and the orthonormalised rows.
LEADERS = 2 * LANES


@kernel(fastmath=True)
def _energy(signals: Array, signal: int) -> float:
    total = 0.0
    for position in range(signals.shape[1]):
        total += float(np.float64(signals[signal, position]) ** 2)
    return total


@kernel(forceinline=True, error_model="numpy")
def _gains(rest: Any, spare: Any, order_recursive: bool) -> Any:
    return divide(multiply(rest, rest), spare) if order_recursive else multiply(rest, rest)


@kernel(forceinline=True)
def _keep_larger(gains: Any, at: int, top: Any, places: Any) -> tuple[Any, Any]:
    """Notes only the wide vector that a lane's best lies in: `_choose` looks there again."""
    most = folded(gains)
    return larger(most, top), where_larger(most, top, splat(at), places)


@kernel(forceinline=True)
def _begin(correlations: Array, row: int, scale: float, work: Array, own: int) -> None:
    """Scale the correlations, so that their squares stay within float32."""
    width = correlations.shape[1]
    top = places = splat(0)
    for at in range(0, width, WIDE):
        scaled = multiply(load_wide(correlations, row * width + at), splat_wide(scale))
        store(work, own + at, scaled)
        store(work, own + width + at, splat_wide(1))
        top, places = _keep_larger(multiply(scaled, scaled), at, top, places)
    store(work, own - LEADERS, top)
    store(work, own - LANES, places)


@kernel(forceinline=True)
def _choose(
    work: Array, size: int, width: int, over_spare: bool, chosen: Array, best: Array
) -> None:
    """For each member that is still at work, the first atom with the largest gain."""
    for member in range(TEAM):
        top, places = load(work, member * size), load(work, member * size + LANES)
        best[member] = most = largest(top)
        best[TEAM + member] = smallest(where_larger(splat(most), top, splat(np.inf), places))
    for member in range(TEAM):
        if chosen[member] >= 0:
            first = int(best[TEAM + member])
            at = member * size + LEADERS + first
            gains = _gains(load_wide(work, at), load_wide(work, at + width), over_spare)
            chosen[member] = first + first_reaching(gains, splat_wide(best[member])) % WIDE


@kernel(error_model="numpy")
def _best_independent(work: Array, own: int, width: int) -> int:
    """For the rare step whose largest gain is only rounding, divided by next to nothing."""
    best, most = 0, 0.0
    for atom in range(width):
        rest, spare = item(work, own + atom), item(work, own + width + atom)
        if spare > DEPENDENT and rest * rest / spare > most:
            best, most = atom, rest * rest / spare
    return best


@kernel(forceinline=True, fastmath={"contract"})
def _spare(work: Array, at: int, width: int, overlaps: Array, first: int, step: int) -> Any:
    """An atom's energy outside the chosen ones. Its `overlaps` with those are noted, negated."""
    spare, place = np.float32(1), first
    while place < first + step:  # a `for` would be unrolled, at more cost than these few rows have
        overlaps[np.uint64(place)] = overlap = -item(work, at)
        spare, at, place = spare - overlap * overlap, at + width, place + 1
    return spare


@kernel(forceinline=True)
def _advance(
    gram: Array,
    atom: int,
    overlaps: Array,
    first: int,
    step: int,
    work: Array,
    own: int,
    order_recursive: bool,
) -> None:
    """Orthonormalise the atom's Gram row as the next row; take it out of the correlations.

    The atom's `overlaps` start at `first`, and its scale follows them.
    """
    width, scale = gram.shape[1], item(overlaps, first + step)
    projection = splat_wide(-item(work, own + atom) * scale)
    top = places = splat(0)
    for at in range(0, width, WIDE):
        new, row, place = load_wide(gram, atom * width + at), own + 2 * width + at, first
        while place < first + step:
            new = multiply_add(splat_wide(item(overlaps, place)), load_wide(work, row), new)
            row, place = row + width, place + 1
        new, spare = multiply(new, splat_wide(scale)), splat_wide(1)
        rest = multiply_add(projection, new, load_wide(work, own + at))
        store(work, row, new)
        store(work, own + at, rest)
        if order_recursive:
            spare = multiply_add(
                multiply(new, splat_wide(-1)), new, load_wide(work, own + width + at)
            )
            store(work, own + width + at, spare)
        top, places = _keep_larger(_gains(rest, spare, order_recursive), at, top, places)
    store(work, own - LEADERS, top)
    store(work, own - LANES, places)


@kernel(error_model="numpy")
def pursue(
    signals: Array,
    panels: Array,
    atom_scales: Array,
    gram: Array,
    energy_bound: float,
    order_recursive: bool,
    indices: Array,
    coefficients: Array,
    counts: Array,
    energies: Array,
) -> None:
    """Code `signals`, filling the last four arrays (which come zeroed).

    `panels` and `gram` are of the atoms times their `atom_scales`, which have unit length.
    """
    width, steps = gram.shape[1], indices.shape[1]
    correlations = aligned_zeros(BLOCK * width).reshape(BLOCK, width)
    size = LEADERS + (steps + 1) * width
    work = aligned_zeros(TEAM * size)
    overlaps, best = np.zeros(TEAM * steps * steps, np.float32), np.zeros(2 * TEAM, np.float32)
    lengths, chosen = np.zeros(BLOCK), np.zeros(TEAM, np.int64)
    solved = np.zeros(TEAM * steps, np.float32)
    atoms, weights = indices.reshape(-1), coefficients.reshape(-1)
    for team in range(0, len(signals), TEAM):
        row, members = team % BLOCK, min(TEAM, len(signals) - team)
        if row == 0:
            for later in range(team, min(team + BLOCK, len(signals))):
                energies[later] = _energy(signals, later)
                lengths[later - team] = np.sqrt(energies[later])
            product(signals[team : team + BLOCK], panels, correlations)
        for member in range(TEAM):
            chosen[member], own = -1, member * size + LEADERS
            if member < members and energy_bound < item(energies, team + member) < np.inf:
                _begin(correlations, row + member, 1 / item(lengths, row + member), work, own)
                chosen[member] = 0
        for step in range(steps):
            _choose(work, size, width, order_recursive and step > 0, chosen, best)
            busy = False
            for member in range(TEAM):
                atom, chosen[member], own = chosen[member], -1, member * size + LEADERS
                if atom < 0:
                    continue
                if order_recursive and item(work, own + width + atom) <= DEPENDENT:
                    atom = _best_independent(work, own, width)
                first = (member * steps + step) * steps
                spare = _spare(work, own + 2 * width + atom, width, overlaps, first, step)
                if order_recursive:  # the same, without waiting for that sum
                    spare = item(work, own + width + atom)
                correlation = item(work, own + atom)
                if abs(correlation) <= EXHAUSTED or spare <= DEPENDENT:
                    continue
                signal, place = np.uint64(team + member), np.uint64((team + member) * steps + step)
                scale = overlaps[np.uint64(first + step)] = np.float32(1) / np.sqrt(spare)
                projection = correlation * scale * item(lengths, row + member)
                atoms[place], weights[place], counts[signal] = atom, projection, step + 1
                energies[signal] = energy = item(energies, team + member) - projection**2
                if step + 1 < steps and energy > energy_bound:
                    work[np.uint64(own + width + atom)] = -1  # so that its gain is negative
                    chosen[member] = atom
                    busy = True
            if not busy:
                break
            for turn in range(members):
                member = turn if step % 2 else members - 1 - turn  # the last is still in the cache
                atom, own = item(chosen, member), member * size + LEADERS
                first = (member * steps + step) * steps
                if atom >= 0 and order_recursive:  # apart, so that each rule has its own code
                    _advance(gram, atom, overlaps, first, step, work, own, True)
                elif atom >= 0:
                    _advance(gram, atom, overlaps, first, step, work, own, False)
        # From projections on the orthonormalised atoms to coefficients of the atoms themselves.
        for step in range(steps - 1, -1, -1):
            for member in range(members):
                later = item(counts, team + member) - 1
                if step <= later:
                    place, first = (team + member) * steps + step, member * steps
                    value = item(weights, place)
                    while later > step:
                        overlap = item(overlaps, (first + later) * steps + step)
                        value, later = value + overlap * item(solved, first + later), later - 1
                    value *= item(overlaps, (first + step) * steps + step)
                    solved[np.uint64(first + step)] = value
                    weights[np.uint64(place)] = value * item(atom_scales, item(atoms, place))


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
