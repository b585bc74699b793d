"""Sparse-representation classification (Wright et al. 2009), over examples or learned atoms."""

from collections import deque

import numpy as np

from sparsegui.analysis.collections.classification.base import CodeClassifier
from sparsegui.arrays import Array
from sparsegui.progress import Progress
from sparsegui.sparse.decision import Decision, class_residuals
from sparsegui.sparse.emod import emod, spread_start
from sparsegui.sparse.homotopy import lasso_path
from sparsegui.sparse.learning import unit_rows
from sparsegui.sparse.mod import mod

MOST_ATOMS_A_CLASS = 60
LEARNING_SPARSITY, LEARNING_ROUNDS = 5, 10


class SRC(CodeClassifier):
    """An L1 code over all atoms; the class whose own part leaves the least residual wins.

    `atoms` are the `examples`, or a `mod` or `emod` dictionary a class. A code is rejected if its
    concentration index (SCI) is under `concentration`. Centred features need `lift`, a constant
    coordinate, since a code cannot otherwise tell x from −x.
    """

    def __init__(
        self,
        penalty: float = 0.01,
        atoms: str = "examples",
        concentration: float = 0.05,
        lift: bool = True,
    ) -> None:
        self.penalty, self.atoms = penalty, atoms
        self.concentration, self.lift = concentration, lift

    def left_out(self, rows: Array) -> list[Decision]:
        """For these examples, each coded over the others."""
        return self._coded(self.gram_[rows], np.ones(len(rows)), rows)

    def _learn(self, vectors: Array, progress: Progress) -> None:
        self.height_ = self.lift * float(np.sqrt(np.mean(vectors**2) * vectors.shape[1]))
        self.atoms_, self.atom_classes_ = self._unit(vectors), self.labels_
        if self.atoms != "examples":
            learned = []
            for label in range(len(self.classes_)):
                progress(label / len(self.classes_), "Learning")
                learned.append(_class_dictionary(self.atoms_[self.labels_ == label], self.atoms))
            self.atoms_ = np.concatenate(learned)
            self.atom_classes_ = np.repeat(np.arange(len(learned)), [len(at) for at in learned])
        self.gram_ = self.atoms_ @ self.atoms_.T

    def _decide(self, vectors: Array) -> list[Decision]:
        signals = self._unit(vectors)
        return self._coded(signals @ self.atoms_.T, (signals**2).sum(axis=1), None)

    def _coded(self, correlations: Array, energies: Array, own: Array | None) -> list[Decision]:
        codes, decisions = lasso_path(self.gram_, correlations, self.penalty, left_out=own), []
        classes, count = self.atom_classes_, len(self.classes_)
        for code, products, energy in zip(codes, correlations, energies, strict=True):
            residuals = class_residuals(energy, products, self.gram_, code, classes, count)
            mass = np.bincount(classes, np.abs(code), count)
            index = (count * mass.max() / max(mass.sum(), 1e-12) - 1) / max(count - 1, 1)
            decisions.append(Decision(code, classes, residuals, bool(index < self.concentration)))
        return decisions

    def _unit(self, vectors: Array) -> Array:
        return unit_rows(np.column_stack([vectors, np.full(len(vectors), self.height_)]))


def _class_dictionary(examples: Array, learner: str) -> Array:
    """MOD learns half as many atoms as there are examples. E-MOD starts with more, and prunes."""
    usable = examples[examples.any(axis=1)]
    if len(usable) < 3:
        return examples
    count = min(MOST_ATOMS_A_CLASS, -(-len(usable) * (3 if learner == "emod" else 2) // 4))
    sparsity = max(1, min(LEARNING_SPARSITY, count - 1))
    learn = emod if learner == "emod" else mod
    (last,) = deque(learn(usable, spread_start(usable, count), sparsity, LEARNING_ROUNDS), 1)
    return last.atoms
