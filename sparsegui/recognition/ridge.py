"""A dense code over all examples, in a Gaussian kernel's space. It measures best on most sets."""

import numpy as np
from scipy import linalg

from sparsegui.arrays import Array
from sparsegui.progress import Progress
from sparsegui.recognition.base import CodeClassifier
from sparsegui.recognition.kernels import Distances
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
        self.inverse_ = _inverse(self.distances_.among(), self.sharpness, self.ridge)

    def _decide(self, vectors: Array) -> list[Decision]:
        codes = np.exp(-self.sharpness * self.distances_.of(vectors).astype(float)) @ self.inverse_
        decisions = []
        for code in codes:
            weights = np.bincount(self.labels_, code)
            residuals = np.sqrt((1 + weights @ weights - 2 * weights).clip(0))
            decisions.append(Decision(code.astype(np.float32), self.labels_, residuals))
        return decisions


def left_out_leads(distances: Array, labels: Array, sharpness: float, ridge: float) -> Array:
    """By how much each example's class would lead if it were left out; exact, without refitting."""
    inverse, targets = _inverse(distances, sharpness, ridge), np.eye(labels.max() + 1)[labels]
    weights = targets - inverse @ targets / np.diag(inverse)[:, None]
    return weights[targets == 1] - np.where(targets == 1, -np.inf, weights).max(axis=1)


def _inverse(distances: Array, sharpness: float, ridge: float) -> Array:
    kernel = np.exp(-sharpness * distances.astype(float))
    kernel[np.diag_indices(len(kernel))] += ridge
    return linalg.inv(kernel, overwrite_a=True)
