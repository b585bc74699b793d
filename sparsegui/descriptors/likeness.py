"""How much of a picture's description its examples fail to rebuild, and how much is too much."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from sparsegui.arrays import Array
from sparsegui.descriptors import PRETRAINED
from sparsegui.sparse.learning import unit_rows

Likeness = Literal["like", "doubtful", "unlike"]

TELLING = ("turned", "texture", "lighting")  # without the pretrained one, these tell strangers best
USUAL = 0.95  # the share of the examples, each left out in turn, that a limit starts from
RIDGE, TWIN = 0.02, 0.35  # of the usual gap between two examples, and between two of one class
# The pretrained description leaves a stranger nearly all unexplained. Its limit goes half as far
# again, or a fifth of the way there. Chosen on six public sets, each the others' strangers.
FARTHER, TOWARD_ALL, ALWAYS_LIKE = 0.5, 0.2, 0.15
NEVER_SURE = 0.9  # however far apart the examples lie
ALONE = 0.8  # of the least that one class leaves of another, where a class has one example
FEW = 25  # examples: with more, the usual limit is sure enough to doubt what lies past it
LEAST_SPREAD, SLACK = 0.05, 0.2  # of a logarithm, and in its deviations


def graded(value: float, doubtful: float, unlike: float) -> Likeness:
    return "unlike" if value > unlike else "doubtful" if value > doubtful else "like"


class Span:
    """Least squares over some examples. Residuals are shares of a description's energy."""

    def __init__(self, examples: Array, labels: Array) -> None:
        atoms = unit_rows(examples)
        gram = (atoms @ atoms.T).astype(float)
        kept = without_twins(1 - gram, labels, TWIN)
        self._atoms, gram = atoms[kept], gram[np.ix_(kept, kept)]
        self._ridge = RIDGE * (1 - gram.mean()) + 1e-5
        self._inverse = np.linalg.inv(gram + self._ridge * np.eye(len(gram)))
        self.left_out = (1 / np.diag(self._inverse))[np.abs(atoms @ self._atoms.T).argmax(axis=1)]

    def residuals(self, vectors: Array) -> Array:
        products = unit_rows(vectors) @ self._atoms.T
        explained = np.einsum("ij,ij->i", products @ self._inverse, products)
        return (1 - explained).clip(0) + self._ridge


class PictureLikeness:
    """Judges by the pretrained description if it is among the `examples`, and else by them all."""

    def __init__(self, examples: Mapping[str, Array], labels: Array) -> None:
        self.kinds = [PRETRAINED] if PRETRAINED in examples else list(examples)
        self._spans = [Span(examples[kind], labels) for kind in self.kinds]
        left_out = np.log([span.left_out for span in self._spans])
        weights = 1 / (left_out.std(axis=1) + LEAST_SPREAD)
        self._weights = weights / weights.sum()
        usual = float(np.exp(np.quantile(self._weights @ left_out, USUAL)))
        if PRETRAINED in examples:
            usual, slack = max(usual, ALWAYS_LIKE), min(FARTHER * usual, TOWARD_ALL * (1 - usual))
        else:
            slack = usual * np.expm1(SLACK / weights.mean())
        doubtful = min(usual + slack * min(1, FEW / len(labels)), NEVER_SURE)
        if np.median(np.bincount(labels)[labels]) == 1:  # each is a stranger to the others
            least = float(np.exp(np.min(self._weights @ left_out)))
            doubtful = min(doubtful, least if PRETRAINED in examples else ALONE * least)
        self._limits = doubtful, usual + slack

    def judge(self, vectors: Mapping[str, Array]) -> list[Likeness]:
        spans = zip(self.kinds, self._spans, strict=True)
        residuals = [span.residuals(vectors[kind]) for kind, span in spans]
        return [graded(each, *self._limits) for each in np.exp(self._weights @ np.log(residuals))]


def without_twins(gaps: Array, labels: Array, share: float) -> Array:
    """Which to keep, so that none are nearer than this share of the usual gap within a class.

    Copies, bursts and repeat readings lie nearer each other than any new sample could.
    """
    fellows = gaps[np.triu(labels == labels[:, None], 1)]
    least = share * (np.median(fellows) if len(fellows) else 0) + 1e-4
    kept = np.ones(len(gaps), bool)
    for row in range(1, len(gaps)):
        kept[row] = not (gaps[row, :row][kept[:row]] < least).any()
    return kept
