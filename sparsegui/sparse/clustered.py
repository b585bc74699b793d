"""Clustered dictionaries (NLC-DL): k-means groups the signals, and each group learns its own."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.lazy import deferred
from sparsegui.parallel import parallel_map
from sparsegui.progress import Progress, silent
from sparsegui.sparse.ksvd import ksvd
from sparsegui.sparse.learning import LearningRound, unit_rows

KMEANS_SIGNALS = 30_000


@dataclass(frozen=True)
class ClusteredRound(LearningRound):
    """`classes` holds each atom's cluster, and `centres` each cluster's mean signal."""

    classes: Array
    centres: Array


def nearest_centre(signals: Array, centres: Array) -> Array:
    """The same answer for a signal whatever its batch, which BLAS would not promise."""
    products = np.einsum("ij,kj->ik", signals, centres)
    return np.argmax(2 * products - np.sum(centres**2, axis=1), axis=1)


def clustered(
    signals: Array,
    clusters: int,
    atoms_each: int,
    max_atoms: int,
    tolerance: float | None = None,
    rounds: int = 10,
    progress: Progress = silent,
) -> Iterator[ClusteredRound]:
    """Each cluster's atoms start as its principal components and get `rounds` of K-SVD.

    A cluster with fewer signals than atoms is given up, and its signals join their next nearest.
    """
    signals = np.asarray(signals[signals.any(axis=1)], np.float32)
    if len(signals) < clusters * atoms_each:
        raise InputError(
            f"Learning {clusters} clusters of {atoms_each} atoms needs at least "
            f"{clusters * atoms_each} patches with detail, not {len(signals)}."
        )
    progress(0, "Clustering")
    centres = _kmeans(signals, clusters)
    centres = centres[
        np.bincount(nearest_centre(signals, centres), minlength=clusters) >= atoms_each
    ]
    labels = nearest_centre(signals, centres)
    groups = [signals[labels == cluster] for cluster in range(len(centres))]
    learners = [
        ksvd(
            group,
            _principal_atoms(group, atoms_each),
            min(max_atoms, atoms_each),
            tolerance,
            rounds,
            reseed=False,
        )
        for group in groups
    ]
    classes = np.arange(len(centres)).repeat(atoms_each)
    for number in range(rounds):
        progress(number / rounds, "Learning")
        latest: list[LearningRound] = list(parallel_map(next, learners))
        squares = np.average([each.error**2 for each in latest], weights=np.bincount(labels))
        atoms = np.concatenate([each.atoms for each in latest])
        yield ClusteredRound(atoms, float(np.sqrt(squares)), classes, centres)


def _kmeans(signals: Array, clusters: int) -> Array:
    sample = signals[:: -(-len(signals) // KMEANS_SIGNALS)]
    # scikit-learn is slow to import, and only this learner needs it.
    k_means = deferred("sklearn.cluster:KMeans")(clusters, max_iter=30, random_state=0)
    # On several threads, the order of its sums, and so its answer, varies.
    with threadpool_limits(1, "openmp"), warnings.catch_warnings(action="ignore"):
        return k_means.fit(sample).cluster_centers_


def _principal_atoms(signals: Array, count: int) -> Array:
    """The strongest directions, and where more atoms are wanted, some of the signals."""
    energies, directions = np.linalg.eigh(signals.T.astype(float) @ signals)
    principal = directions.T[energies > 1e-8 * energies[-1]][::-1][:count]
    extra = np.linspace(0, len(signals) - 1, count - len(principal)).astype(int)
    return unit_rows(np.concatenate([principal, signals[extra]]))
