"""E-MOD: MOD whose size is found by competitive agglomeration (Frigui and Krishnapuram 1997)."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from sparsegui.arrays import Array
from sparsegui.parallel import chunks
from sparsegui.progress import Progress, silent, span
from sparsegui.sparse.learning import LearningRound, duplicates, require_enough, unit_rows
from sparsegui.sparse.mod import mod
from sparsegui.sparse.omp import omp

PRESSURE = 5.0  # the paper's η0
DECAY = 10.0  # the paper's τ
START_SIGNALS = 20_000
SETTLING_ROUNDS = 3  # without competition, so that it starts from real cluster sizes
COMPETING_ROUNDS = 12
PRUNING_ROUNDS = SETTLING_ROUNDS + COMPETING_ROUNDS
SMALLEST_SHARE = 0.15  # of an even share of the signals, below which an atom is dropped
# Only a signal's few nearest atoms compete for it, and only if they are about as near. If all do,
# the paper's η0 leaves a single atom in anything over about ten dimensions.
RIVALS = 4
RIVAL_DISTANCE = 3.0


def emod(
    signals: Array, start: Array, max_atoms: int = 8, rounds: int = 20, progress: Progress = silent
) -> Iterator[LearningRound]:
    """Agglomeration prunes and seeds the atoms, then `rounds` of MOD refine those that are left."""
    signals = np.asarray(signals, np.float32)
    require_enough(signals, len(start))
    atoms, total = start, PRUNING_ROUNDS + rounds
    for number, atoms in enumerate(agglomerate(unit_rows(signals[signals.any(axis=1)]), start)):
        progress(number / total, "Pruning")
        residuals = signals - omp(signals, atoms, min(max_atoms, len(atoms))).reconstruct()
        yield LearningRound(atoms, float(np.sqrt(np.mean(residuals**2, dtype=float))))
    refining = span(progress, 1 - rounds / total, 1)
    yield from mod(signals, atoms, min(max_atoms, len(atoms)), rounds, refining)


def spread_start(signals: Array, count: int) -> Array:
    """Signals to start from, each far from those before, so that no cluster is left without one."""
    unit, random = unit_rows(signals[:START_SIGNALS]), np.random.default_rng(0)
    chosen, distances = [0], np.ones(len(unit))
    while len(chosen) < count:
        distances = np.minimum(distances, 1 - np.abs(unit @ unit[chosen[-1]]).clip(max=1))
        weights = distances**3 + 1e-30
        chosen.append(int(random.choice(len(unit), p=weights / weights.sum())))
    return unit[chosen]


def agglomerate(signals: Array, start: Array) -> Iterator[Array]:
    """The atoms after each round, for unit signals. Distance ignores sign.

    With d² a signal's squared distance to an atom and N the sum of an atom's memberships, the
    membership is u = (1/d²)/Σ(1/d²) + (α/d²)(N − N̄), where N̄ is the mean of N weighted by 1/d², and
    α = η0 · exp(−t/τ) · Σu²d² / ΣN². Large atoms so take signals from small ones.
    """
    atoms, spread = unit_rows(start), 0.0
    sizes: Array = np.ones(len(start))
    for number in range(-SETTLING_ROUNDS, COMPETING_ROUNDS):
        rivals, cosines = _nearest(signals, atoms)
        distances = np.maximum(2 - 2 * np.abs(cosines), 1e-6)
        nearness = (distances <= RIVAL_DISTANCE * distances.min(axis=1, keepdims=True)) / distances
        memberships = nearness / nearness.sum(axis=1, keepdims=True)
        if number >= 0:
            pressure = PRESSURE * np.exp(-number / DECAY) * spread / np.sum(sizes**2)
            typical = np.sum(memberships * sizes[rivals], axis=1, keepdims=True)
            memberships = (memberships + pressure * nearness * (sizes[rivals] - typical)).clip(0, 1)
            memberships /= memberships.sum(axis=1, keepdims=True)
        spread = float(np.sum(memberships**2 * distances))
        sizes = np.bincount(rivals.ravel(), memberships.ravel(), len(atoms))
        owners = np.arange(len(signals)).repeat(rivals.shape[1])
        pulls = (memberships**2 * np.sign(cosines)).ravel(), (rivals.ravel(), owners)
        atoms = unit_rows(sparse.coo_array(pulls, (len(atoms), len(signals))) @ signals)
        kept = (sizes >= SMALLEST_SHARE * len(signals) / len(start)) & atoms.any(axis=1)
        kept[kept] = ~duplicates(atoms[kept])
        atoms, sizes = atoms[kept], sizes[kept]
        yield atoms


def _nearest(signals: Array, atoms: Array) -> tuple[Array, Array]:
    count, rivals, cosines = min(RIVALS, len(atoms)), [], []
    for part in chunks(len(signals), 2048):
        products = signals[part] @ atoms.T
        rivals.append(np.argpartition(-np.abs(products), count - 1, axis=1)[:, :count].copy())
        cosines.append(np.take_along_axis(products, rivals[-1], axis=1))
    return np.concatenate(rivals), np.concatenate(cosines).astype(float)
