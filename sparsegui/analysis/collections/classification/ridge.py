"""A dense code over all examples, in a Gaussian kernel's space. It measures best on most sets."""

import numpy as np

from sparsegui.analysis.choosing import leads_of
from sparsegui.analysis.collections.classification.base import CodeClassifier
from sparsegui.analysis.collections.classification.kernels import Distances
from sparsegui.arrays import Array
from sparsegui.progress import Progress, span
from sparsegui.sparse.algebra import SymmetricFactors
from sparsegui.sparse.decision import Decision


class KernelRidgeCode(CodeClassifier):
    """w = (K + ridge·I)⁻¹k, with the kernel exp(−sharpness·d²).

    A sample of class c should give c's examples a weight of 1 in all, and the others' none. A
    class's residual is the distance from that.
    """

    def __init__(self, sharpness: float = 0.5, ridge: float = 0.01) -> None:
        self.sharpness, self.ridge = sharpness, ridge

    def _learn(self, vectors: Array, progress: Progress) -> None:
        self.distances_ = Distances(vectors)
        distances = self.distances_.among(progress=span(progress, 0, 0.3))
        kernel = _kernel(distances, self.sharpness, self.ridge)
        self.factors_ = SymmetricFactors(kernel, span(progress, 0.3, 1), "Training")

    def _decide(self, vectors: Array) -> list[Decision]:
        likeness = np.exp(-self.sharpness * self.distances_.of(vectors).astype(float))
        codes = self.factors_.solve(likeness.T).T
        decisions = []
        for code in codes:
            residuals = _residuals(np.bincount(self.labels_, code))
            decisions.append(Decision(code.astype(np.float32), self.labels_, residuals))
        return decisions


def left_out_leads(distances: Array, labels: Array, sharpness: float, ridge: float) -> Array:
    """By how much each example's class would lead if it were left out; exact, without refitting."""
    return leads_of(_left_out_weights(distances, labels, sharpness, ridge), labels)


def left_out_decisions(
    distances: Array, labels: Array, sharpness: float, ridge: float
) -> list[Decision]:
    """The same as residuals, without the codes."""
    weights = _left_out_weights(distances, labels, sharpness, ridge)
    return [Decision(np.zeros(0), labels[:0], _residuals(each)) for each in weights]


def _residuals(weights: Array) -> Array:
    return np.sqrt((1 + weights @ weights - 2 * weights).clip(0))


def _left_out_weights(distances: Array, labels: Array, sharpness: float, ridge: float) -> Array:
    # SciPy's inverse holds the GIL, which would freeze the window.
    inverse = np.linalg.inv(_kernel(distances, sharpness, ridge))
    targets = np.eye(labels.max() + 1)[labels]
    return targets - inverse @ targets / np.diag(inverse)[:, None]


def _kernel(distances: Array, sharpness: float, ridge: float) -> Array:
    kernel = np.exp(-sharpness * distances.astype(float))
    kernel[np.diag_indices(len(kernel))] += ridge
    return kernel
