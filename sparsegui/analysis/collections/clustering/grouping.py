"""Clustering a collection, with the features that part it most cleanly."""

from dataclasses import dataclass

import numpy as np
from sklearn.kernel_ridge import KernelRidge

from sparsegui.analysis.collections.clustering.graph import SparseGraphClustering
from sparsegui.analysis.collections.clustering.settings import ClusterSettings
from sparsegui.analysis.collections.clustering.subspace import ProbabilisticSubspaces
from sparsegui.arrays import Array
from sparsegui.descriptors import COLUMNS, DESCRIBED_AS, kinds_to_try
from sparsegui.descriptors.samples import Samples, Standardiser
from sparsegui.errors import InputError
from sparsegui.parallel import chunks
from sparsegui.progress import Progress, in_stages, silent, span
from sparsegui.sparse.learning import unit_rows

MOST_IN_GRAPH = 2500
# Few links keep near groups apart; where even those cross, more links average the noise.
FEW_LINKS, MORE_LINKS, CLEAN_CUT = 3, 8, 0.05
HANDICAPS = {"turned": 1.3}  # it sees fewer differences, so even wrong groups look clean in it
SUBSPACES_FROM = 16  # columns: with fewer, nearly any rows code each other


@dataclass(frozen=True)
class Grouping:
    """Groups are numbered from 0 as they first occur. `memberships` has a sample a row."""

    labels: Array
    memberships: Array
    features: str

    @property
    def strengths(self) -> Array:
        return self.memberships[np.arange(len(self.labels)), self.labels]

    def __str__(self) -> str:
        sizes = ", ".join(map(str, np.bincount(self.labels, minlength=self.memberships.shape[1])))
        return f"Groups of {sizes}, by {DESCRIBED_AS.get(self.features, 'the columns').lower()}."

    def members(self, group: int) -> Array:
        """The surest first."""
        rows = np.flatnonzero(self.labels == group)
        return rows[np.argsort(-self.strengths[rows], kind="stable")]


def cluster(samples: Samples, settings: ClusterSettings, progress: Progress = silent) -> Grouping:
    if len(samples) < settings.groups:
        raise InputError(f"{len(samples)} samples are too few for {settings.groups} groups.")
    if settings.method == "best":
        labels, memberships, kind = _by_graph(samples, settings, progress)
    else:
        kind = COLUMNS if samples.columns else settings.features.replace("auto", "pixels")
        signals = _points(samples, kind, "codes", np.arange(len(samples)), span(progress, 0, 0.3))
        found = ProbabilisticSubspaces(settings.groups).fit(signals, None, span(progress, 0.3, 1))
        labels, memberships = found.labels_, found.memberships_
    order = list(dict.fromkeys([*labels.tolist(), *range(settings.groups)]))
    return Grouping(np.argsort(order)[labels], memberships[:, order], kind)


def _by_graph(
    samples: Samples, settings: ClusterSettings, progress: Progress
) -> tuple[Array, Array, str]:
    rows = np.sort(np.random.default_rng(0).permutation(len(samples))[:MOST_IN_GRAPH])
    ways = _ways(samples, settings)
    for links in [MORE_LINKS] if samples.columns else [FEW_LINKS, MORE_LINKS]:
        tried = []
        for (kind, graph), part in in_stages(ways, progress):
            part(0, "Grouping")
            points = _points(samples, kind, graph, rows, span(part, 0, 0.5))
            clustering = SparseGraphClustering(settings.groups, links, graph)
            tried.append(clustering.fit(points, None, span(part, 0.5, 1)))
        handicaps = [HANDICAPS.get(kind, 1) for kind, _ in ways]
        best = int(np.argmin(np.multiply([each.cut_ for each in tried], handicaps)))
        if tried[best].cut_ < CLEAN_CUT:
            break
    found, (kind, graph) = tried[best], ways[best]
    labels, memberships = np.zeros(len(samples), int), np.zeros((len(samples), settings.groups))
    labels[rows], memberships[rows] = found.labels_, found.memberships_
    if len(rest := np.setdiff1d(np.arange(len(samples)), rows)):
        known = _points(samples, kind, graph, rows)
        width = 1 / (2 * known.var(axis=0).sum() + 1e-30)
        judge = KernelRidge(0.01, kernel="rbf", gamma=width).fit(
            known, np.eye(settings.groups)[labels[rows]]
        )
        for part_of_rest in chunks(len(rest), 2000):
            progress(part_of_rest.start / len(rest), "Placing the rest")
            some = rest[part_of_rest]
            weights = judge.predict(_points(samples, kind, graph, some)).clip(1e-9)
            labels[some] = weights.argmax(axis=1)
            memberships[some] = weights / weights.sum(axis=1)[:, None]
    return labels, memberships, kind


def _ways(samples: Samples, settings: ClusterSettings) -> list[tuple[str, str]]:
    if samples.columns:
        return [(COLUMNS, "nearest")] + (
            [(COLUMNS, "codes")] if len(samples.columns) >= SUBSPACES_FROM else []
        )
    kinds = kinds_to_try(settings.features)
    return [(kind, "codes" if kind in ("pixels", "lighting") else "whitened") for kind in kinds]


def _points(
    samples: Samples, kind: str, graph: str, rows: Array, progress: Progress = silent
) -> Array:
    vectors = samples.take(rows).vectors(kind, progress)
    if not samples.columns:
        return unit_rows(vectors)
    standardiser = Standardiser.of(samples.vectors(kind))
    return standardiser(vectors) if graph == "nearest" else unit_rows(standardiser.filled(vectors))
