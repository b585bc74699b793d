"""Naming digits, and saying which of the answers to doubt."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sparsegui.analysis.digits.coders import Code, PixelCoder, StrokeCoder
from sparsegui.analysis.digits.glyphs import glyph_of
from sparsegui.analysis.digits.model import SIDE, DigitModel
from sparsegui.analysis.digits.settings import DigitSettings
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.levels import luma
from sparsegui.parallel import chunks, parallel_map, serial_blas
from sparsegui.progress import Progress, silent
from sparsegui.sparse.decision import Decision

DOUBTFUL = 0.88  # flags under 3% of held-out training digits, even with 120 examples a class


@dataclass(frozen=True)
class Classified:
    """An entry a glyph. `doubts` are the least residual over the next, from 0 to 1.

    `residuals` has a column a digit, which is infinite if the model has no example of it.
    """

    labels: Array
    doubts: Array
    flagged: Array
    residuals: Array


@dataclass(frozen=True)
class Explanation:
    """`decision` numbers the `classes`. `atoms` are the winner's examples, by weight."""

    glyph: Array
    classes: Array
    decision: Decision
    flagged: bool
    atoms: Array
    weights: Array
    reconstruction: Array

    @property
    def label(self) -> int:
        return int(self.classes[self.decision.label])

    def __str__(self) -> str:
        return f"{self.label}" + (
            f", doubtful: it may be {self.classes[self.decision.runner_up]}" if self.flagged else ""
        )


class DigitClassifier:
    @serial_blas()
    def __init__(
        self,
        model: DigitModel,
        method: str = "best",
        progress: Progress = silent,
        prepared: Array | None = None,
    ) -> None:
        """`prepared` is what an earlier StrokeCoder of this model had."""
        self.method = DigitSettings(method).method
        self.coder = (
            StrokeCoder(model, progress, prepared)
            if method == "best"
            else PixelCoder(model, method)
        )

    def classify(self, glyphs: Array, progress: Progress = silent) -> Classified:
        """`glyphs` are as `glyph_of` makes them. A blank one is flagged."""
        return self.classify_with_own(glyphs, 0, progress)[0]

    @serial_blas()
    def classify_with_own(
        self, glyphs: Array, own: int, progress: Progress
    ) -> tuple[Classified, Array]:
        """Also gives the share that the first `own` examples have in each winner's coefficients."""
        residuals, parts = np.full((len(glyphs), 10), np.inf), chunks(len(glyphs), self.coder.chunk)
        coded, shares = parallel_map(lambda part: self.coder.code(glyphs[part]), parts), []
        for part, codes in zip(parts, coded, strict=True):
            progress(part.stop / len(glyphs), "Reading")
            residuals[part, self.coder.classes] = [code.residuals for code in codes]
            shares += [self._share_of_first(own, code) if own else 0.0 for code in codes]
        least, second = np.sort(residuals, axis=1)[:, :2].T
        doubts = (least + 1e-12) / (second + 1e-12)
        found = Classified(residuals.argmin(axis=1), doubts, doubts >= DOUBTFUL, residuals)
        return found, np.array(shares)

    def _share_of_first(self, count: int, code: Code) -> float:
        winner = self.coder.classes[code.residuals.argmin()]
        weights = abs(code.coefficients) * (self.coder.model.labels[code.examples] == winner)
        return float(weights[code.examples < count].sum() / (weights.sum() + 1e-12))

    def explain(self, glyph: Array) -> Explanation:
        """The decision has a coefficient an example, in order of class."""
        code, model, classes = self.coder.code(glyph[None])[0], self.coder.model, self.coder.classes
        weights = np.bincount(code.examples, code.coefficients, len(model.labels))
        order = np.argsort(model.labels, kind="stable")
        decision = Decision(
            weights[order], np.searchsorted(classes, model.labels[order]), code.residuals
        )
        own = np.flatnonzero((weights != 0) & (model.labels == classes[decision.label]))
        own = own[np.argsort(-np.abs(weights[own]))]
        atoms = self.coder.pictures(model.glyphs[own])
        return Explanation(
            glyph,
            classes,
            decision,
            1 - decision.margin >= DOUBTFUL,
            atoms,
            weights[own],
            np.tensordot(weights[own], atoms, 1),
        )


def glyphs_of(pictures: Iterable[ArrayLike]) -> Array:
    """The glyphs of pictures with bright ink, whose ground need not be quite black."""
    glyphs = []
    for picture in map(np.asarray, pictures):
        grey = picture.ndim == 2 or (picture.ndim == 3 and picture.shape[2] == 3)
        if not (
            grey and picture.size and picture.dtype.kind in "buif" and np.isfinite(picture).all()
        ):
            raise InputError("Each digit must be a picture of finite numbers: N×H×W in all.")
        levels = luma(picture)
        glyphs.append(glyph_of((levels - np.quantile(levels, 0.2)).clip(0)))
    return np.array(glyphs, np.uint8).reshape(-1, SIDE, SIDE)
