"""A dictionary for each kind of descriptor, and the signature that they give a picture."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse

from sparsegui.analysis.collections.retrieval.descriptors import (
    LENGTHS,
    SUBJECT_LENGTH,
    Descriptors,
)
from sparsegui.arrays import Array
from sparsegui.lazy import deferred
from sparsegui.progress import Progress, span
from sparsegui.sparse.homotopy import lasso_path
from sparsegui.sparse.learning import unit_rows

ATOMS = 1000
PENALTY, MOST_USED = 0.15, 8
MOST_LEARNED_ON, ROUNDS = 20_000, 2
MATCHED_POINTS, BITS = 600, 64
_k_means = deferred("sklearn.cluster:MiniBatchKMeans")  # slow to import, and no query needs it


@dataclass(frozen=True)
class Signature:
    """`pooled` has each atom's largest coefficient in 255ths, a kind a row.

    The strongest SIFT points each have their nearest atom (`words`), `bits` that say where they lie
    beside it (Jégou et al. 2008), and `angles`. `subject` is the pretrained description, or zeros.
    """

    pooled: Array
    words: Array
    bits: Array
    angles: Array
    subject: Array = field(default_factory=lambda: np.zeros(SUBJECT_LENGTH, np.int8))


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Descriptors are coded less their kind's `means`, at unit length. `planes` give the bits."""

    means: Sequence[Array]
    atoms: Sequence[Array]
    planes: Array

    @cached_property
    def _grams(self) -> list[Array]:
        return [each @ each.T for each in self.atoms]

    def signature(self, found: Descriptors) -> Signature:
        signals = [
            unit_rows(each - mean) for each, mean in zip(found.kinds, self.means, strict=True)
        ]
        products = [each @ atoms.T for each, atoms in zip(signals, self.atoms, strict=True)]
        pooled = [
            np.abs(lasso_path(gram, each, PENALTY, MOST_USED)).max(axis=0, initial=0)
            for gram, each in zip(self._grams, products, strict=True)
        ]
        points, nearness = signals[0][:MATCHED_POINTS], products[0][:MATCHED_POINTS]
        words = nearness.argmax(axis=1)
        beside = points - self.atoms[0][words] * nearness.max(axis=1, keepdims=True)
        bits = np.packbits(beside @ self.planes > 0, axis=1).view("<u8")[:, 0]
        levels = np.rint(255 * np.clip(pooled, 0, 1)).astype(np.uint8)
        return Signature(levels, words.astype(np.uint16), bits, found.angles[:MATCHED_POINTS])


def learn_vocabulary(examples: Sequence[Descriptors], progress: Progress) -> Vocabulary:
    """Started by k-means, then L1 codes and least-squares atoms in turn."""
    random, means, dictionaries = np.random.default_rng(0), [], []
    for kind, length in enumerate(LENGTHS):
        found = np.concatenate([each.kinds[kind] for each in examples])
        found = found[random.permutation(len(found))[:MOST_LEARNED_ON]]
        # Too few to learn from are filled up with random ones, so that every index has all atoms.
        filling = np.sqrt(random.dirichlet(np.ones(length), max(0, 3 * ATOMS - len(found))))
        found = np.vstack([found, filling]).astype(np.float32)
        means.append(found.mean(axis=0))
        part = span(progress, kind / len(LENGTHS), (kind + 1) / len(LENGTHS))
        dictionaries.append(_learned(unit_rows(found - means[-1]), part))
    planes = np.linalg.qr(random.normal(size=(LENGTHS[0], BITS)))[0]
    return Vocabulary(means, dictionaries, planes.astype(np.float32))


def _learned(signals: Array, progress: Progress) -> Array:
    progress(0, "Learning")
    k_means = _k_means(
        ATOMS,
        init="random",
        max_iter=3,
        batch_size=4096,
        n_init=1,
        random_state=0,
        compute_labels=False,
    )
    atoms = unit_rows(k_means.fit(signals).cluster_centers_)
    for number in range(ROUNDS):
        part = span(progress, (number + 1) / (ROUNDS + 1), (number + 2) / (ROUNDS + 1))
        codes = lasso_path(atoms @ atoms.T, signals @ atoms.T, PENALTY, MOST_USED, progress=part)
        used = np.divmod(np.flatnonzero(codes != 0), ATOMS)  # SciPy's own search is slow
        weights = sparse.csr_array((codes[used], used), codes.shape, float)
        # The identity keeps an atom that little uses near where it was.
        gram = (weights.T @ weights).toarray() + np.eye(ATOMS)
        atoms = unit_rows(np.linalg.solve(gram, weights.T @ signals + atoms))
    return atoms
