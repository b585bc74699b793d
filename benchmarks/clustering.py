"""Clustering faces and planted subspaces, and its cost: python -m benchmarks.clustering"""

import time

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.metrics.cluster import contingency_matrix

from benchmarks.datasets import collection
from sparsegui.analysis.collections.clustering.graph import SparseGraphClustering
from sparsegui.analysis.collections.clustering.grouping import cluster
from sparsegui.analysis.collections.clustering.settings import ClusterSettings
from sparsegui.analysis.collections.clustering.subspace import ProbabilisticSubspaces

DRAWS = 10


def accuracy(truths, groups):
    counts = contingency_matrix(truths, groups)
    return counts[linear_sum_assignment(counts, maximize=True)].sum() / counts.sum()


def subspaces(count, decibels, seed=0):
    """Ten subspaces of R¹²⁸, each of ten atoms of a 128×256 cosine dictionary."""
    random = np.random.default_rng(seed)
    cosines = np.cos(np.pi * np.outer(np.arange(256), np.arange(128) + 0.5) / 256)
    bases, truths = cosines[random.permutation(256)[:100].reshape(10, 10)], np.arange(count) % 10
    signals = np.concatenate([random.normal(size=(count // 10, 10)) @ each for each in bases])
    noise = random.normal(size=signals.shape) * signals.std() * 10 ** (-decibels / 20)
    return signals + noise, np.sort(truths)


def faces():
    found = collection("yaleb")
    people, labels = np.unique(found.labels, return_inverse=True)
    # The constants were chosen on the people with odd numbers.
    pools = {
        "all": np.arange(len(people)),
        "even numbers": np.flatnonzero(people.astype(int) % 2 == 0),
    }
    for count in (2, 5, 8):
        for name, pool in pools.items():
            scores = {}
            for seed in range(DRAWS):
                rows = np.flatnonzero(
                    np.isin(labels, np.random.default_rng(seed).permutation(pool)[:count])
                )
                some = found.samples.take(rows)
                groups = {"best": cluster(some, ClusterSettings(count)).labels}
                if name == "all":
                    groups["paper"] = cluster(some, ClusterSettings(count, "subspace")).labels
                    groups["SSC"] = SparseGraphClustering(count, 5).fit_predict(
                        some.vectors("grid")
                    )
                    groups["k-means"] = KMeans(count, random_state=0).fit_predict(
                        some.vectors("grid")
                    )
                for method, each in groups.items():
                    scores.setdefault(method, []).append(accuracy(labels[rows], each))
            print(
                f"{count} people of {name}:",
                *(f"{m} {np.mean(s):.1%}" for m, s in scores.items()),
                flush=True,
            )


def main():
    faces()
    for decibels in (5, 10, 20):
        signals, truths = subspaces(1000, decibels)
        methods = ProbabilisticSubspaces(10), SparseGraphClustering(10), KMeans(10, random_state=0)
        scores = (
            f"{type(at).__name__} {accuracy(truths, at.fit_predict(signals)):.1%}" for at in methods
        )
        print(f"{decibels} dB:", *scores)
    seconds = []
    for count in (10_000, 100_000):
        (signals, truths), start = subspaces(count, 20), time.perf_counter()
        groups = ProbabilisticSubspaces(10).fit_predict(signals)
        seconds.append(time.perf_counter() - start)
        print(f"{count:,} signals: {accuracy(truths, groups):.1%}")
    print(f"100,000 signals take {seconds[1] / seconds[0]:.1f} times as long as 10,000.")


if __name__ == "__main__":
    main()
