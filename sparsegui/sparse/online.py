"""Dictionary learning a mini-batch at a time (Mairal et al. 2010), coded by OMP."""

from collections.abc import Iterator

import numpy as np

from sparsegui.arrays import Array
from sparsegui.kernels import kernel
from sparsegui.progress import Progress, silent
from sparsegui.sparse.learning import LearningRound, duplicates, require_enough, unit_rows
from sparsegui.sparse.omp import Coder

BATCH, BATCHES_A_ROUND = 4, 16  # signals an atom
FORGETTING = 8  # the past fades as (1 − 1/t) to this power, since it was coded on worse atoms
SCORED = 4096  # signals
IDLE = 0.02  # of the usual atom's energy


def online(
    signals: Array, start: Array, max_atoms: int = 8, rounds: int = 20, progress: Progress = silent
) -> Iterator[LearningRound]:
    """The `signals` should be in random order. A round's error is that of the first few."""
    require_enough(signals, len(start))
    signals, atoms = np.asarray(signals, np.float32), unit_rows(start)
    size, random = min(len(signals), max(256, BATCH * len(atoms))), np.random.default_rng(0)
    gram, pulls = np.zeros((len(atoms),) * 2, np.float32), np.zeros_like(atoms)
    waiting, steps = np.zeros(0, np.intp), rounds * BATCHES_A_ROUND
    for step in range(1, steps + 1):
        progress(step / steps, "Learning")
        if len(waiting) < size:
            waiting = random.permutation(len(signals))
        batch, waiting = signals[waiting[:size]], waiting[size:]
        codes, kept = Coder(atoms).code(batch, max_atoms), (1 - 1 / step) ** FORGETTING
        _update(atoms, gram, pulls, batch, codes.indices, codes.coefficients, kept)
        if step % BATCHES_A_ROUND:
            continue
        yield LearningRound(atoms.copy(), _error(atoms, signals, max_atoms))
        errors = np.square(batch - codes.reconstruct()).sum(axis=1)
        energies = gram.diagonal()
        spare = np.flatnonzero(duplicates(atoms) | (energies < IDLE * np.median(energies)))[:size]
        atoms[spare] = unit_rows(batch[np.argsort(-errors, kind="stable")[: len(spare)]])
        gram[spare], gram[:, spare], pulls[spare] = 0, 0, 0


def _error(atoms: Array, signals: Array, max_atoms: int) -> float:
    some = signals[:SCORED]
    return float(
        np.sqrt(np.mean(np.square(some - Coder(atoms).code(some, max_atoms).reconstruct())))
    )


@kernel(fastmath=True)
def _update(
    atoms: Array, gram: Array, pulls: Array, batch: Array, used: Array, weights: Array, kept: float
) -> None:
    """Add the batch to WᵀW and WᵀX, and then refit each atom in turn to those."""
    gram *= np.float32(kept)
    pulls *= np.float32(kept)
    for signal in range(len(batch)):
        for first in range(used.shape[1]):
            atom, weight = used[signal, first], weights[signal, first]
            for second in range(used.shape[1]):
                gram[atom, used[signal, second]] += weight * weights[signal, second]
            for position in range(atoms.shape[1]):
                pulls[atom, position] += weight * batch[signal, position]
    direction = np.empty(atoms.shape[1], np.float32)
    for atom in range(len(atoms)):
        direction[:] = pulls[atom]
        for other in range(len(atoms)):
            shared = gram[atom, other]
            if other != atom and shared != 0:
                for position in range(len(direction)):
                    direction[position] -= shared * atoms[other, position]
        length = np.sqrt(np.sum(direction.astype(np.float64) ** 2))
        if gram[atom, atom] > 0 and length > 0:
            for position in range(len(direction)):
                atoms[atom, position] = direction[position] / length
