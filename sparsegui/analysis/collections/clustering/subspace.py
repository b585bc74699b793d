"""Probabilistic subspace clustering by sparse representation (Adler, Elad and Hel-Or 2013)."""

import warnings
from collections import deque
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from sparsegui.arrays import Array
from sparsegui.progress import Progress, reporting, silent, span
from sparsegui.sparse.emod import spread_start
from sparsegui.sparse.ksvd import ksvd
from sparsegui.sparse.learning import unit_rows
from sparsegui.sparse.omp import omp

MOST_LEARNED_ON = 2**16  # signals, as in the paper
ROUNDS, STEPS_AT_ONCE = 20, 10


class ProbabilisticSubspaces(ClusterMixin, BaseEstimator):
    """K-SVD, OMP, then V ≈ WH under KL divergence, where V holds the codes' magnitudes.

    With H's rows scaled to sum 1, a signal goes to the row in which it is largest. `memberships_`
    has those values, a signal a row, scaled to sum 1. The cost is linear in the signals.
    """

    def __init__(self, n_clusters: int = 2, atoms_a_cluster: int = 10, max_atoms: int = 9) -> None:
        self.n_clusters, self.atoms_a_cluster = n_clusters, atoms_a_cluster
        self.max_atoms = max_atoms

    def fit(self, X: Any, y: Any = None, progress: Progress = silent) -> Self:
        signals = unit_rows(validate_data(self, X, dtype=np.float32))
        some = signals[np.random.default_rng(0).permutation(len(signals))[:MOST_LEARNED_ON]]
        some = some[some.any(axis=1)] if some.any() else np.ones_like(some)
        # With as many atoms as signals, each signal would be its own atom and share none.
        count = min(self.n_clusters * self.atoms_a_cluster, max(1, len(some) // 2))
        self.sparsity_ = max(1, min(self.max_atoms, count // self.n_clusters - 1))
        rounds = ksvd(
            some, spread_start(some, count), self.sparsity_, None, ROUNDS, span(progress, 0, 0.7)
        )
        self.atoms_ = deque(rounds, 1)[0].atoms
        weights = self._factorised(self._magnitudes(signals), span(progress, 0.7, 1))
        self.totals_ = weights.sum(axis=0) + 1e-30
        self.memberships_ = self._shares(weights)
        self.labels_ = self.memberships_.argmax(axis=1)
        return self

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        signals = unit_rows(validate_data(self, X, dtype=np.float32, reset=False))
        return self._shares(self.factors_.transform(self._magnitudes(signals))).argmax(axis=1)

    def _factorised(self, magnitudes: Any, progress: Progress) -> Array:
        """A few steps at a time, so that it can be cancelled."""
        start = "nndsvda" if len(self.atoms_) >= self.n_clusters else "random"
        self.factors_ = NMF(
            self.n_clusters, init=start, solver="mu", beta_loss="kullback-leibler", random_state=0
        )
        usual, known, errors = self.factors_.get_params(), dict[str, Array](), list[float]()
        self.factors_.set_params(max_iter=STEPS_AT_ONCE, tol=0)
        for _ in reporting(range(usual["max_iter"] // STEPS_AT_ONCE), progress, "Grouping"):
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                weights = self.factors_.fit_transform(magnitudes, **known)
            errors.append(self.factors_.reconstruction_err_)
            if known and errors[-2] - errors[-1] < usual["tol"] * errors[0]:
                break
            known = {"W": weights, "H": self.factors_.components_}
            self.factors_.set_params(init="custom")
        self.factors_.set_params(**usual)
        return weights

    def _magnitudes(self, signals: Array) -> Any:
        """V, transposed. Scaling it to sum 1 changes no answer, and would underflow."""
        codes = omp(signals, self.atoms_, self.sparsity_)
        starts = np.arange(len(signals) + 1) * codes.indices.shape[1]
        entries = np.abs(codes.coefficients).ravel() + 1e-9, codes.indices.ravel(), starts
        return sparse.csr_matrix(entries, (len(signals), len(self.atoms_)), float).tocoo().tocsr()

    def _shares(self, weights: Array) -> Array:
        likelihoods = weights / self.totals_ + 1e-30
        return likelihoods / likelihoods.sum(axis=1, keepdims=True)
