"""Sparse-representation classification in a kernel's space."""

from sparsegui.analysis.collections.classification.base import CodeClassifier
from sparsegui.analysis.collections.classification.kernels import KERNELS, Distances
from sparsegui.arrays import Array
from sparsegui.progress import Progress
from sparsegui.sparse.decision import Decision, class_residuals
from sparsegui.sparse.kernel_descent import kernel_code


class KernelSRC(CodeClassifier):
    """`kernel` is `laplacian`, `gaussian` or `rational`, as wide as the examples lie apart."""

    def __init__(self, kernel: str = "laplacian", penalty: float = 0.01) -> None:
        self.kernel, self.penalty = kernel, penalty

    def left_out(self, rows: Array) -> list[Decision]:
        """For these examples, each coded over the others."""
        return [self._coded(self.gram_[row], row) for row in rows]

    def _learn(self, vectors: Array, progress: Progress) -> None:
        self.distances_ = Distances(vectors)
        self.gram_ = KERNELS[self.kernel](self.distances_.among())
        progress(1, "Training")

    def _decide(self, vectors: Array) -> list[Decision]:
        return [self._coded(row, -1) for row in KERNELS[self.kernel](self.distances_.of(vectors))]

    def _coded(self, likeness: Array, own: int) -> Decision:
        code = kernel_code(self.gram_, likeness, float(self.penalty), int(own))
        residuals = class_residuals(1, likeness, self.gram_, code, self.labels_, len(self.classes_))
        return Decision(code, self.labels_, residuals)
