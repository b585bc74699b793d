"""Sparse subspace clustering (Elhamifar and Vidal 2013): joining what codes each other."""

import warnings
from typing import Any, Self

import numpy as np
from scipy import linalg
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.neighbors import kneighbors_graph
from sklearn.utils.validation import validate_data

from sparsegui.arrays import Array
from sparsegui.progress import Progress, silent, span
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
        links = self._links(points, span(progress, 0, 0.7))
        progress(0.7, "Grouping")
        links = links + links.T
        links += BACKGROUND * links.mean() + 1e-12
        scales, size = links.sum(axis=1) ** -0.5, len(links)
        counts = range(self.n_clusters, min(self.n_clusters + SPARE_GROUPS, size) + 1)
        leading = [size - counts[-1], size - 1]
        axes = linalg.eigh(links * scales * scales[:, None], subset_by_index=leading)[1]
        partitions = []
        for count in counts:
            progress(0.9, "Grouping")
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                labels = KMeans(count, n_init=4, random_state=0).fit_predict(
                    unit_rows(axes[:, -count:])
                )
            partitions.append(_merged(links, np.eye(count)[labels], self.n_clusters))
        degree = links.sum() / size
        members = min(partitions, key=lambda each: _costs(each.T @ links @ each, degree).sum())
        shared = links @ members
        self.labels_ = members.argmax(axis=1)
        self.cut_ = float(_costs(members.T @ shared, 0).mean())
        self.memberships_ = shared / shared.sum(axis=1, keepdims=True)
        return self

    def _links(self, points: Array, progress: Progress) -> Array:
        count = max(1, min(self.links, len(points) // self.n_clusters - 1))
        if self.graph == "nearest":
            return kneighbors_graph(points, count).toarray()
        unit = unit_rows(points)
        gram = unit @ unit.T
        if self.graph == "whitened":
            progress(0, "Grouping")
            values, axes = np.linalg.eigh(gram)
            progress(0, "Grouping")
            unit = unit_rows(axes * values.clip(0) ** 0.25)
            gram = unit @ unit.T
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
