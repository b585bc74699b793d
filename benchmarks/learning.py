"""Learners against scikit-learn and SPAMS, and planted atoms: python -m benchmarks.learning

All learn 256 atoms on the same 8×8 patches of half the Lytro images. Each is scored by the RMS
error that four atoms leave, by the same OMP, in patches of the other half.
"""

import time
from functools import partial

import numpy as np
from sklearn.decomposition import MiniBatchDictionaryLearning

from sparsegui import omp
from sparsegui.parallel import thread_count
from sparsegui.sparse.emod import emod, spread_start
from sparsegui.sparse.ksvd import ksvd
from sparsegui.sparse.learning import unit_rows
from sparsegui.sparse.mod import mod
from sparsegui.sparse.online import online

ATOMS, SPARSITY, PATCHES = 256, 4, 60_000


def recovered(learner, seed):
    """The share found of 50 planted atoms of length 20, from 1,500 signals of three atoms each."""
    random = np.random.default_rng(seed)
    planted = unit_rows(random.normal(size=(50, 20)))
    codes = [(random.normal(size=3), random.choice(50, 3, replace=False)) for _ in range(1500)]
    signals = np.array([weights @ planted[used] for weights, used in codes])
    *_, last = learner(signals, signals[:50], 3, rounds=80)
    return np.mean(np.abs(planted @ last.atoms.T).max(axis=1) > 0.99)


def emod_size(clusters, length, noise, seed):
    """The atoms left of twice too many, on clusters of 30 to 90 signals of either sign."""
    random = np.random.default_rng(seed)
    centres = unit_rows(random.normal(size=(clusters, length)))
    signals = centres.repeat(random.integers(30, 91, clusters), axis=0)
    signals = random.permutation(signals + random.normal(0, noise, signals.shape))
    signals *= random.choice([-1, 1], (len(signals), 1))
    *_, last = emod(signals, spread_start(signals, 2 * clusters), 1, rounds=5)
    return len(last.atoms)


def timed(function):
    start = time.perf_counter()
    return function(), time.perf_counter() - start


def against_peers():
    import spams

    from benchmarks.omp_speed import lytro_patches

    random = np.random.default_rng(0)
    train, test = (
        random.permutation(h[h.var(axis=1) > 0.5])[:PATCHES] for h in np.split(lytro_patches(), 2)
    )

    def error(atoms):
        return np.sqrt(np.mean((test - omp(test, atoms, SPARSITY).reconstruct()) ** 2))

    ours = {}
    for learner in (online, ksvd):
        next(learner(train, train[:ATOMS], SPARSITY))  # compiles
        rounds = learner(train, train[:ATOMS], SPARSITY, rounds=60)
        steps, times = zip(*(timed(partial(next, rounds)) for _ in range(60)), strict=True)
        errors, seconds = np.array([error(step.atoms) for step in steps]), np.cumsum(times)
        print(f"{learner.__name__}: {errors[29]:.3f} after 30 rounds, {seconds[29]:.1f} s")
        ours[learner.__name__] = errors, seconds
    columns = np.asfortranarray(train.T, float)
    peers = {
        f"scikit-learn, alpha {alpha}": lambda alpha=alpha: (
            MiniBatchDictionaryLearning(ATOMS, alpha=alpha, max_iter=2, random_state=0)
            .fit(train)
            .components_
        )
        for alpha in (10, 40, 100)
    } | {
        f"SPAMS trainDL, {batches} batches": lambda batches=batches: (
            spams.trainDL(
                columns,
                K=ATOMS,
                mode=3,
                lambda1=SPARSITY,
                iter=batches,
                batchsize=512,
                numThreads=thread_count(),
                verbose=False,
            ).T
        )
        for batches in (200, 1000)
    }
    for name, learn in peers.items():
        atoms, peer_time = timed(learn)
        print(f"{name}: {(goal := error(atoms)):.3f} in {peer_time:.1f} s")
        for learner, (errors, seconds) in ours.items():
            needed = seconds[errors <= goal].min(initial=np.inf)
            print(f"  {learner} gets there in {needed / peer_time:.3f} of that time")


def main():
    for learner in (online, ksvd, mod):
        shares = [recovered(learner, seed) for seed in range(10)]
        print(f"{learner.__name__} recovers {np.mean(shares):.0%}, at least {min(shares):.0%}")
    for clusters, length, noise in ((10, 20, 0.05), (25, 64, 0.08), (50, 20, 0.1)):
        sizes = [emod_size(clusters, length, noise, seed) for seed in range(10)]
        print(
            f"E-MOD on {clusters} clusters of length {length}: {min(sizes)} to {max(sizes)} atoms"
        )
    against_peers()


if __name__ == "__main__":
    main()
