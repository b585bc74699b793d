"""The selectors that SRPFS's paper compares it with."""

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from sparsegui.analysis.collections.selection.base import Selector
from sparsegui.arrays import Array
from sparsegui.progress import Progress
from sparsegui.sparse.homotopy import lasso_path

NEIGHBOURS = 5
MOST_VISITED = 400  # samples that ReliefF looks around


class FisherScore(Selector):
    """Each feature's scatter between classes, over its scatter within them."""

    def _scores(self, points: Array, labels: Array, progress: Progress) -> Array:
        means = np.array([points[labels == at].mean(axis=0) for at in range(labels.max() + 1)])
        return (means[labels] ** 2).sum(axis=0) / (
            ((points - means[labels]) ** 2).sum(axis=0) + 1e-9
        )


class ReliefF(Selector):
    """How far a feature differs to near samples of other classes, less its own (Kononenko 1994)."""

    def _scores(self, points: Array, labels: Array, progress: Progress) -> Array:
        points = (points / np.maximum(np.ptp(points, axis=0), 1e-12)).astype(np.float32)
        visited = np.random.default_rng(0).permutation(len(points))[:MOST_VISITED]
        distances, scores = euclidean_distances(points[visited], points), np.zeros(points.shape[1])
        distances[np.arange(len(visited)), visited] = np.inf
        shares = np.bincount(labels) / len(labels)
        for label, share in enumerate(shares):
            progress(label / len(shares), "Ranking")
            members = np.flatnonzero(labels == label)
            near = members[np.argsort(distances[:, members], axis=1)[:, :NEIGHBOURS]]
            others = np.maximum((near != visited[:, None]).sum(axis=1), 1)
            gaps = np.abs(points[near] - points[visited, None]).sum(axis=1) / others[:, None]
            rest = np.maximum(1 - shares[labels[visited]], 1e-12)
            scores += np.where(labels[visited] == label, -1, share / rest) @ gaps
        return scores / len(visited)


class MCFS(Selector):
    """Multi-cluster feature selection (Cai et al. 2010), supervised: its graph joins each class.

    That graph's eigenvectors are the classes' indicators. Each is regressed on the features under
    an L1 penalty, and a feature's score is its largest coefficient.
    """

    def _scores(self, points: Array, labels: Array, progress: Progress) -> Array:
        indicators = np.eye(labels.max() + 1)[labels] / np.sqrt(np.bincount(labels))
        unit = points / np.sqrt(len(points))
        most = min(len(points) // 2, max(self.n_features, 20))
        codes = lasso_path(unit.T @ unit, indicators.T @ unit, 1e-3, most, progress=progress)
        # Features that no code uses follow in the order of their correlation.
        return np.abs(codes).max(axis=0) + 1e-6 * np.abs(indicators.T @ unit).max(axis=0)
