"""Clustering faces, other pictures, tables and planted subspaces.

Run: python -m benchmarks.clustering [faces] [pictures] [tables] [planted]
Set SPARSEGUI_MODELS to an empty folder for the figures without the pretrained description.
"""

import sys
import time

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.metrics.cluster import contingency_matrix
from sklearn.mixture import GaussianMixture

from benchmarks import mixed_tables
from benchmarks.datasets import COLLECTIONS, METAL, collection
from sparsegui.analysis.collections.clustering.graph import SparseGraphClustering
from sparsegui.analysis.collections.clustering.grouping import cluster
from sparsegui.analysis.collections.clustering.settings import ClusterSettings
from sparsegui.analysis.collections.clustering.subspace import ProbabilisticSubspaces
from sparsegui.descriptors import COLUMNS
from sparsegui.descriptors.samples import Standardiser
from sparsegui.workflows.collections.loading import load_collection

DRAWS = 10
# The classes drawn, the most pictures of each, and the step between those.
PICTURES = {
    "scene15": (10, 15, 1),
    "buildings": (20, 4, 1),
    "coil20": (10, 24, 3),
    "orl": (15, 10, 1),
    "uhcs": (5, 15, 1),
}
PICTURE_DRAWS = 5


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


def pictures():
    for name, (count, most, step) in PICTURES.items():
        found = load_collection([METAL / name]) if name == "uhcs" else collection(name)
        labels, right, counts, picked = np.array(found.labels), [], [], []
        for seed in range(100, 100 + PICTURE_DRAWS):  # the constants were chosen on other draws
            classes = np.random.default_rng(seed).permutation(np.unique(labels))[:count]
            rows = np.concatenate([np.flatnonzero(labels == at)[::step][:most] for at in classes])
            given = cluster(some := found.samples.take(rows), ClusterSettings(count))
            right.append(accuracy(labels[rows], given.labels))
            picked.append(given.features)
            counts.append(_suggested(some))
        print(f"{name}, {count} classes: {np.mean(right):.1%};", *counts, *picked, flush=True)


def tables():
    def public(path):
        found = load_collection([COLLECTIONS / path])
        return [(found.samples, found.labels)]

    seeds = range(100, 100 + DRAWS)  # the constants were chosen on others
    sets = {
        **{at: public(f"penguins/{at}.csv") for at in ("penguins", "penguins_raw")},
        "sonar": public("sonar/sonar.csv"),
        **{at: [mixed_tables.bundled(at)] for at in ("iris", "wine", "breast_cancer", "digits")},
        "moons": [mixed_tables.moons(seed) for seed in seeds],
        **{f"mixed, {at}": [mixed_tables.mixed(seed, at) for seed in seeds] for at in (2, 4, 8)},
        "mixed, 3 close": [mixed_tables.mixed(seed, 3, apart=2.5) for seed in seeds],
    }
    for name, draws in sets.items():
        right, counts = [], []
        for samples, truths in draws:
            count, table = len(set(truths)), samples.vectors(COLUMNS)
            points = Standardiser.of(table)(table).astype(float)
            groups = (
                cluster(samples, ClusterSettings(count)).labels,
                KMeans(count, n_init=10, random_state=0).fit_predict(points),
                GaussianMixture(count, n_init=3, random_state=0).fit_predict(points),
            )
            right.append([accuracy(truths, each) for each in groups])
            counts.append(_suggested(samples))
        ours, k_means, mixture = np.mean(right, axis=0)
        print(f"{name}: {ours:.1%}, k-means {k_means:.1%}, mixture {mixture:.1%};", *counts)
    for shape in ("normal", "uniform", "lognormal"):
        clouds = (mixed_tables.formless(seed, shape, width=seed % 5 + 1) for seed in seeds)
        print(f"One {shape} cloud:", *map(_suggested, clouds))
    print("One mixed cloud:", *(_suggested(mixed_tables.mixed(seed, 1)[0]) for seed in seeds))


def _suggested(samples):
    """With a question mark where no clear grouping was found."""
    found = cluster(samples, ClusterSettings()).suggestion
    return f"{found.count}{'' if found.clear else '?'}"


def planted():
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
    for part in (faces, pictures, tables, planted):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
