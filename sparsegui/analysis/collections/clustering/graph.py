"""Sparse subspace clustering (Elhamifar and Vidal 2013): joining what codes each other."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.neighbors import kneighbors_graph
from sklearn.utils.validation import validate_data

from sparsegui.arrays import Array
from sparsegui.progress import Progress, reporting, silent, span
from sparsegui.sparse.algebra import gram_of, leading_eigenpairs
from sparsegui.sparse.homotopy import lasso_path
from sparsegui.sparse.learning import unit_rows

PENALTY = 1e-3
BACKGROUND = 0.02  # of the mean degree, shared with all, so that the graph is connected
SPARE_GROUPS = 4  # at most this many more are cut, and then joined


class SparseGraphClustering(ClusterMixin, BaseEstimator):
    """Spectral clustering of the graph in which each sample is joined to `links` others.

    `graph` says which: those of its L1 code (`codes`), the same with the strongest directions toned
    down (`whitened`), or its `nearest`. `cut_` is the mean share of a group's links that leave it,
    and `memberships_` the share of each sample's links that go to each group.
    """

    def __init__(self, n_clusters: int = 2, links: int = 8, graph: str = "codes") -> None:
        self.n_clusters, self.links, self.graph = n_clusters, links, graph

    def fit(self, X: Any, y: Any = None, progress: Progress = silent) -> Self:
        points = validate_data(self, X, dtype=np.float32, ensure_min_samples=2)
        links = links_within(self.links, len(points), self.n_clusters)
        graph = Graph(points, self.graph, links, self.n_clusters, span(progress, 0, 0.9))
        found = graph.cut(self.n_clusters, span(progress, 0.9, 1))
        self.labels_, self.memberships_, self.cut_ = found.labels, found.memberships, found.leak
        return self


@dataclass(frozen=True)
class Cut:
    """`leak` is the mean share of a group's links that leave it."""

    labels: Array
    memberships: Array
    leak: float


class Graph:
    """The graph of `SparseGraphClustering`, which can be cut into up to `most` groups.

    `spectrum` has its normalised Laplacian's least eigenvalues: one for each part that stands apart
    is about as small as the `background`.
    """

    def __init__(
        self,
        points: Array,
        kind: str,
        links: int,
        most: int,
        progress: Progress = silent,
        background: float = BACKGROUND,
    ) -> None:
        joined = _links(points, kind, links, span(progress, 0, 0.8))
        progress(0.8, "Grouping")
        joined = joined + joined.T
        joined += background * joined.mean() + 1e-12
        scales, size = joined.sum(axis=1) ** -0.5, len(joined)
        values, self._axes = leading_eigenpairs(
            joined * scales * scales[:, None],
            min(size, most + SPARE_GROUPS),
            span(progress, 0.8, 1),
            "Grouping",
        )
        self._joined, self.spectrum = joined, 1 - values[::-1]

    def __len__(self) -> int:
        return len(self._joined)

    def shares_between(self, labels: Array) -> Array:
        """The share of all links that goes from each group to each."""
        members = sparse.csr_array((np.ones(len(self)), (labels, np.arange(len(self)))))
        between = members @ (members @ self._joined).T
        return between / between.sum()

    def rough_labels(self, count: int, starts: int = 4) -> Array:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return KMeans(count, n_init=starts, random_state=0).fit_predict(
                unit_rows(self._axes[:, -count:])
            )

    def cut(self, count: int, progress: Progress = silent) -> Cut:
        links, partitions = self._joined, []
        for more in reporting(
            range(count, min(count + SPARE_GROUPS, len(links)) + 1), progress, "Grouping"
        ):
            partitions.append(_merged(links, np.eye(more)[self.rough_labels(more)], count))
        degree = links.sum() / len(links)
        members = min(partitions, key=lambda each: _costs(each.T @ links @ each, degree).sum())
        shared = links @ members
        leak = float(_costs(members.T @ shared, 0).mean())
        return Cut(members.argmax(axis=1), shared / shared.sum(axis=1, keepdims=True), leak)


def links_within(wanted: int, samples: int, groups: int) -> int:
    """No more than a sample has fellows in its group."""
    return max(1, min(wanted, samples // groups - 1))


def _links(points: Array, kind: str, count: int, progress: Progress) -> Array:
    if kind == "nearest":
        return kneighbors_graph(points, count).toarray()
    waiting = span(progress, 0, 0)
    gram = gram_of(unit_rows(points), waiting, "Grouping")
    if kind == "whitened":
        values, axes = leading_eigenpairs(gram, len(gram), waiting, "Grouping")
        gram = gram_of(unit_rows(axes * values.clip(0) ** 0.25), waiting, "Grouping")
    own = np.arange(len(gram))
    codes = np.abs(lasso_path(gram, gram, PENALTY, count, left_out=own, progress=progress))
    return codes / np.maximum(codes.max(axis=1, keepdims=True), 1e-12)


def _costs(between: Array, degree: float) -> Array:
    """The share of each group's links that leave it, from the links `between` groups.

    One sample's worth of links is added, or a handful of oddities would be the best group there is.
    """
    totals = between.sum(axis=1)
    return (totals - np.diag(between) + degree + 1e-30) / (totals + 1e-30)


def _merged(links: Array, members: Array, count: int) -> Array:
    """Joins the two groups whose union costs least, until `count` are left."""
    degree = links.sum() / len(links)
    while members.shape[1] > count:
        between = members.T @ links @ members
        totals, inside, costs = between.sum(axis=1), np.diag(between), _costs(between, degree)
        together = totals + totals[:, None] + 1e-30
        joined = (together - inside - inside[:, None] - 2 * between + degree) / together
        change = joined - costs - costs[:, None] + np.diag(np.full(len(costs), np.inf))
        kept, gone = np.unravel_index(change.argmin(), change.shape)
        members[:, kept] += members[:, gone]
        members = np.delete(members, gone, axis=1)
    return members
