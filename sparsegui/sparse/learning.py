"""What the dictionary learners share: code, update the atoms, restart the useless ones."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.progress import Progress, span
from sparsegui.sparse.codes import SparseCodes

DUPLICATE_COHERENCE = 0.99
FEWEST_USES = 4  # an atom with fewer users has only memorised them


@dataclass(frozen=True)
class LearningRound:
    """The unit atoms after a round, and the root-mean-square error that they leave."""

    atoms: Array
    error: float


def alternate(
    signals: Array,
    start: Array,
    code: Callable[[Array, Progress], SparseCodes],
    update: Callable[[SparseCodes], tuple[Array, Array]],
    rounds: int,
    progress: Progress,
    reseed: bool = True,
) -> Iterator[LearningRound]:
    """`update` returns better unit atoms, and the residuals that they leave.

    With `reseed`, idle and duplicate atoms restart from the worst-coded signals.
    """
    require_enough(signals, len(start))
    atoms = unit_rows(start)
    for number in range(rounds):
        codes = code(atoms, span(progress, number / rounds, (number + 1) / rounds))
        atoms, residuals = update(codes)
        errors = np.einsum("ij,ij->i", residuals, residuals)
        yield LearningRound(atoms.copy(), float(np.sqrt(errors.sum(dtype=float) / signals.size)))
        if reseed:
            spare = np.flatnonzero(duplicates(atoms) | (codes.uses() < FEWEST_USES))
            atoms[spare] = unit_rows(signals[np.argsort(-errors, kind="stable")[: len(spare)]])


def require_enough(signals: Array, atoms: int) -> None:
    if (found := np.count_nonzero(signals.any(axis=1))) < atoms:
        raise InputError(f"Learning {atoms} atoms needs at least as many signals, not {found}.")


def unit_rows(rows: Array) -> Array:
    lengths = np.linalg.norm(rows.astype(np.float64), axis=1, keepdims=True)
    return np.ascontiguousarray(rows / np.where(lengths > 0, lengths, 1), np.float32)


def duplicates(unit_atoms: Array) -> Array:
    """Which atoms repeat an earlier one, up to sign."""
    return np.triu(np.abs(unit_atoms @ unit_atoms.T) > DUPLICATE_COHERENCE, 1).any(axis=0)
