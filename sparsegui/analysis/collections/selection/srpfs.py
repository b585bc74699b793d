"""Sparse-representation-preserving feature selection."""

import numpy as np
from scipy import linalg

from sparsegui.analysis.collections.selection.base import Selector
from sparsegui.arrays import Array
from sparsegui.progress import Progress, span
from sparsegui.sparse.homotopy import lasso_path
from sparsegui.sparse.learning import unit_rows

MAX_STEPS = 20
SETTLED = 1e-4  # the objective's fall in a step, over its size
SMALLEST_ROW = 1e-30


class SRPFS(Selector):
    """min ‖X − S_w X U‖² − β‖X − S_b X U‖² + α‖U‖₂,₁, a sample a row; scores are U's row lengths.

    Each sample is coded over the others, with `penalty` as a share of the usual best correlation.
    S_w keeps the coefficients of its own class, and S_b the others over classes − 1.

    α is `alpha` times the value at which all of U would vanish, so that
    it means the same on any data. `objectives_` has the objective after each step. It falls while
    the step's matrix is positive definite, so β is divided by 10 until that holds, giving `beta_`.
    """

    def __init__(
        self, n_features: int = 10, alpha: float = 0.8, beta: float = 0.01, penalty: float = 0.6
    ) -> None:
        self.n_features, self.alpha, self.beta, self.penalty = n_features, alpha, beta, penalty

    def _scores(self, points: Array, labels: Array, progress: Progress) -> Array:
        unit = unit_rows(points).astype(float)
        gram, same = unit @ unit.T, labels[:, None] == labels
        nearest = np.median(np.abs(gram - np.diag(np.diag(gram))).max(axis=1))
        codes = lasso_path(
            gram,
            gram,
            self.penalty * nearest,
            50,
            left_out=np.arange(len(gram)),
            progress=span(progress, 0, 0.2),
        )
        within, between = (codes * same) @ unit, (codes * ~same) @ unit / max(1, labels.max())
        progress(0.2, "Ranking")
        self.beta_ = self.beta
        while True:
            try:
                return self._descend(unit, within, between, span(progress, 0.2, 1))
            except linalg.LinAlgError:
                self.beta_ /= 10

    def _descend(self, points: Array, within: Array, between: Array, progress: Progress) -> Array:
        curvature = within.T @ within - self.beta_ * between.T @ between
        # Only lengths of rows matter, so X may be turned into as few columns as it has rank.
        pull = (within - self.beta_ * between).T @ linalg.qr(points.T, mode="economic")[1].T
        constant, lengths = (1 - self.beta_) * np.sum(points**2), np.ones(points.shape[1])
        alpha = self.alpha * 2 * np.linalg.norm(pull, axis=1).max() + 1e-12
        self.objectives_: list[float] = []
        for step in range(MAX_STEPS):
            progress(step / MAX_STEPS, "Ranking")
            weights = alpha / (2 * np.maximum(lengths, SMALLEST_ROW))
            mixing = linalg.cho_solve(linalg.cho_factor(curvature + np.diag(weights)), pull)
            lengths = np.linalg.norm(mixing, axis=1)
            # At the solution, UᵀCU is Uᵀ(pull − weights·U), which saves a product.
            fit = constant - np.sum(mixing * pull) - weights @ lengths**2
            self.objectives_.append(float(fit + alpha * lengths.sum()))
            if step and self.objectives_[-2] - self.objectives_[-1] <= SETTLED * constant:
                break
        return lengths
