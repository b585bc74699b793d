"""All four rankings, and how well each one's best features classify held-out samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from sparsegui.analysis.collections.selection.base import Selector
from sparsegui.analysis.collections.selection.rivals import MCFS, FisherScore, ReliefF
from sparsegui.analysis.collections.selection.settings import METHODS, SelectSettings
from sparsegui.analysis.collections.selection.srpfs import SRPFS
from sparsegui.arrays import Array
from sparsegui.descriptors.samples import Standardiser
from sparsegui.errors import InputError
from sparsegui.parallel import parallel_map, serial_blas
from sparsegui.progress import Progress, silent, span

MOST_SAMPLES, MOST_FEATURES, MOST_COUNTS = 3000, 5000, 40
TESTED = 0.2


@dataclass(frozen=True)
class Selection:
    """`accuracies` has splits × `counts` for each method, by the nearest neighbour.

    `scores` and `rankings` are from all samples; each split's own come from its training part.
    """

    counts: Array
    accuracies: dict[str, Array]
    scores: dict[str, Array]
    rankings: dict[str, Array]
    objectives: list[float]

    def method(self, settings: SelectSettings) -> str:
        best = max(self.accuracies, key=lambda method: self.accuracies[method].mean())
        return best if settings.method == "auto" else settings.method

    def chosen(self, settings: SelectSettings) -> Array:
        """From the best down: by default the fewest within a standard error of the top."""
        accuracies = self.accuracies[method := self.method(settings)]
        means, top = accuracies.mean(axis=0), accuracies.mean(axis=0).argmax()
        enough = means >= means[top] - accuracies[:, top].std() / np.sqrt(len(accuracies))
        return self.rankings[method][: settings.keep or self.counts[enough.argmax()]]

    def summary(self, settings: SelectSettings) -> str:
        method = self.method(settings)
        return (
            f"{len(self.chosen(settings))} of {self.counts[-1]} features are kept, as ranked by "
            f"{METHODS[method]}."
        )


def study(
    table: Array, names: Sequence[str], settings: SelectSettings, progress: Progress = silent
) -> Selection:
    labels, width = np.unique(names, return_inverse=True)[1], table.shape[1]
    if labels.max() < 1 or np.bincount(labels).max() < 2:
        raise InputError("Selecting features needs two classes, and one of them with two samples.")
    if width > MOST_FEATURES:
        raise InputError(f"{width} features are more than the limit of {MOST_FEATURES}.")
    rows = np.sort(np.random.default_rng(0).permutation(len(table))[:MOST_SAMPLES])
    table, labels, steps = table[rows], labels[rows], settings.splits + 1
    spaced = np.geomspace(1, width, MOST_COUNTS) if width > MOST_COUNTS else np.arange(1, width + 1)
    counts, done = np.unique(np.rint(spaced).astype(int)), list[Any]()

    def run(seed: int) -> tuple[dict[str, Selector], list[list[float]]]:
        """The last one holds nothing out."""
        tested = _held_out(labels, seed) & (seed < settings.splits)
        points = Standardiser.of(table[~tested])(table)
        waiting = span(progress, *[len(done) / steps] * 2)
        selectors = _fitted(points[~tested], labels[~tested], settings, waiting)
        accuracies = []
        for selector in selectors.values() if tested.any() else ():
            waiting(1, "Testing")
            accuracies.append(_accuracies(points[:, selector.ranking_], labels, tested, counts))
        return selectors, accuracies

    with serial_blas():
        done.extend(parallel_map(run, range(steps), at_once=4))
    final, found = done[-1][0], [accuracies for _, accuracies in done[:-1]]
    return Selection(
        counts,
        dict(zip(final, np.swapaxes(found, 0, 1), strict=True)),
        {method: each.scores_ for method, each in final.items()},
        {method: each.ranking_ for method, each in final.items()},
        final["srpfs"].objectives_,
    )


def _held_out(labels: Array, seed: int) -> Array:
    random, tested = np.random.default_rng(seed), np.zeros(len(labels), bool)
    for label in np.unique(labels):
        own = random.permutation(np.flatnonzero(labels == label))
        tested[own[: max(len(own) > 1, round(TESTED * len(own)))]] = True
    return tested


def _fitted(
    points: Array, labels: Array, settings: SelectSettings, progress: Progress
) -> dict[str, Selector]:
    selectors = SRPFS(alpha=settings.alpha, beta=settings.beta), FisherScore(), ReliefF(), MCFS()
    return {
        method: selector.fit(points, labels, span(progress, number / 4, (number + 1) / 4))
        for number, (method, selector) in enumerate(zip(METHODS, selectors, strict=True))
    }


def _accuracies(ranked: Array, labels: Array, tested: Array, counts: Array) -> list[float]:
    distances, accuracies = np.zeros((tested.sum(), np.sum(~tested))), []
    for start, stop in zip([0, *counts], counts, strict=False):
        some = ranked[:, start:stop].astype(float)
        distances += euclidean_distances(some[tested], some[~tested], squared=True)
        accuracies.append(
            float(np.mean(labels[~tested][distances.argmin(axis=1)] == labels[tested]))
        )
    return accuracies
