"""Linear projections that keep neighbours or sparse codes. Each reduces by PCA first."""

from typing import Any, Self

import numpy as np
from scipy import linalg
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.neighbors import kneighbors_graph
from sklearn.utils.validation import check_is_fitted, validate_data

from sparsegui.arrays import Array
from sparsegui.progress import Progress, silent, span
from sparsegui.sparse.homotopy import lasso_path
from sparsegui.sparse.learning import unit_rows

NEIGHBOURS = 5
PENALTY = 0.01
FIRST_AXES = 200
RIDGE = 1e-3  # of a scatter's mean eigenvalue: few examples leave it singular


class Projection(TransformerMixin, BaseEstimator):
    """Plain PCA, and the base of the others. `components_` has an axis a row, the best first."""

    def __init__(self, n_components: int = 100) -> None:
        self.n_components = n_components

    def fit(self, X: Any, y: Any = None, progress: Progress = silent) -> Self:
        vectors = validate_data(self, X, dtype=np.float32, ensure_min_samples=2)
        y = None if y is None else np.asarray(y)
        count = min(max(FIRST_AXES, self.n_components), vectors.shape[1], len(vectors) * 2 // 3)
        with np.errstate(invalid="ignore"):  # all alike, they have no variance to share out
            reduced = (pca := PCA(count, random_state=0)).fit_transform(vectors).astype(float)
        labels = np.zeros(len(vectors), int) if y is None else np.unique(y, return_inverse=True)[1]
        progress(0, "Projecting")
        axes = self._axes(reduced / (reduced.std() or 1), labels, progress)[:, : self.n_components]
        self.mean_, self.components_ = pca.mean_, (axes.T @ pca.components_).astype(np.float32)
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        return (
            validate_data(self, X, dtype=np.float32, reset=False) - self.mean_
        ) @ self.components_.T

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _axes(self, reduced: Array, labels: Array, progress: Progress) -> Array:
        """As columns."""
        return np.eye(reduced.shape[1])


class LDA(Projection):
    """Fisherfaces: the most scatter between classes for the scatter within them."""

    def _axes(self, reduced: Array, labels: Array, progress: Progress) -> Array:
        between, within = _scatters(reduced, labels)
        return _solutions(between, _firm(within, 100 * RIDGE))[:, ::-1][:, : max(1, labels.max())]


class LPP(Projection):
    """Locality preserving projections (He and Niyogi 2003): least X(D − W)Xᵀv = λXDXᵀv."""

    def _axes(self, reduced: Array, labels: Array, progress: Progress) -> Array:
        graph = _neighbours(reduced)
        progress(0.8, "Projecting")
        spread = _firm(reduced.T * graph.sum(axis=1) @ reduced)
        return _solutions(spread - reduced.T @ graph @ reduced, spread)


class SPP(Projection):
    """Sparsity preserving projections (Qiao et al. 2010): largest X(S + Sᵀ − SᵀS)Xᵀv = λXXᵀv."""

    def _axes(self, reduced: Array, labels: Array, progress: Progress) -> Array:
        rebuilt = _affine_codes(reduced, progress) @ reduced
        kept = reduced.T @ rebuilt + rebuilt.T @ reduced - rebuilt.T @ rebuilt
        return _solutions(kept, _firm(reduced.T @ reduced))[:, ::-1]


class LIFOSPD(Projection):
    """Least Σ Wᵢⱼ(vᵀxᵢ − vᵀXpⱼ)² under vᵀXDXᵀv = 1, with codes P and neighbours W of one class.

    Each axis is orthogonal to the earlier ones. They end when one parts the classes less than it
    spreads them.
    """

    def _axes(self, reduced: Array, labels: Array, progress: Progress) -> Array:
        loss, spread = np.zeros((2, reduced.shape[1], reduced.shape[1]))
        for label in range(labels.max() + 1):
            if len(own := reduced[labels == label]) > 1:
                part = span(progress, *(at / (labels.max() + 1) for at in (label, label + 1)))
                graph, rebuilt = _neighbours(own), _affine_codes(own, part) @ own
                degrees, across = graph.sum(axis=1), own.T @ graph @ rebuilt
                spread += own.T * degrees @ own
                loss += own.T * degrees @ own + rebuilt.T * degrees @ rebuilt - across - across.T
        loss, spread = _firm(loss, 100 * RIDGE), _firm(spread)
        (between, within), free = _scatters(reduced, labels), np.eye(len(loss))
        axes: list[Array] = []
        while free.shape[1] and len(axes) < self.n_components:
            progress(1, "Projecting")
            inside = _solutions(free.T @ loss @ free, free.T @ spread @ free)[:, 0]
            axis = free @ inside / np.linalg.norm(inside)
            if axes and axis @ between @ axis < axis @ within @ axis:
                break
            axes.append(axis)
            free = free @ linalg.null_space(inside[None])
        return np.column_stack(axes)


def _neighbours(points: Array) -> Array:
    graph = kneighbors_graph(points, min(NEIGHBOURS, len(points) - 1)).toarray()
    return np.maximum(graph, graph.T)


def _affine_codes(points: Array, progress: Progress) -> Array:
    """Each point's L1 code over the others. A large constant coordinate makes it sum to 1."""
    moved = points - points.mean(axis=0)
    height = 3 * np.sqrt((moved**2).sum(axis=1).mean()) + 1e-9
    lifted = np.column_stack([moved, np.full(len(moved), height)])
    lengths, unit = np.linalg.norm(lifted, axis=1), unit_rows(lifted)
    gram = unit @ unit.T
    codes = lasso_path(
        gram, gram, PENALTY / 10, 60, left_out=np.arange(len(gram)), progress=progress
    )
    codes = codes * lengths[:, None] / lengths
    return codes / np.maximum(codes.sum(axis=1, keepdims=True), 1e-3)


def _scatters(points: Array, labels: Array) -> tuple[Array, Array]:
    means = np.array([points[labels == at].mean(axis=0) for at in range(labels.max() + 1)])[labels]
    return means.T @ means, (points - means).T @ (points - means)


def _firm(scatter: Array, share: float = RIDGE) -> Array:
    return scatter + (share * np.trace(scatter) / len(scatter) + 1e-9) * np.eye(len(scatter))


def _solutions(left: Array, right: Array) -> Array:
    """Of left·v = λ·right·v, from the least λ up."""
    return linalg.eigh(left, right)[1]


PROJECTORS = {"pca": Projection, "lda": LDA, "lpp": LPP, "spp": SPP, "lifospd": LIFOSPD}
