"""The two ways to code a glyph: by its strokes, and by its pixels as the paper does."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from sparsegui.analysis.digits.model import DigitModel
from sparsegui.analysis.digits.strokes import LENGTH, WARPS, describe, set_upright
from sparsegui.arrays import Array
from sparsegui.lazy import deferred
from sparsegui.parallel import chunks, parallel_map
from sparsegui.progress import Progress, span
from sparsegui.sparse.decision import class_errors
from sparsegui.sparse.neighbourhoods import code_by_class
from sparsegui.sparse.omp import Coder
from sparsegui.sparse.thresholding import half_thresholding, lasso

ATOMS_VERSION = 1  # raise it when strokes or atoms are made in another way: they are cached
MOST_ATOMS = 200_000
COMPONENTS = 192
MANY_ATOMS, LEADING = 30_000, 96  # among so many, so few components find near enough ones
STATISTICS_FROM = 1200  # examples, at most
SHRINKAGE = 3  # mean eigenvalues added to the within-class covariance
NEIGHBOURS, FEW_NEIGHBOURS = 60, 6
CONTENDERS = 3  # the classes with the nearest atoms, which get all their neighbours
RIDGE = 0.03

PAPER_EXAMPLES = 120  # a class
L1_PENALTY, HALF_PENALTY, OMP_ATOMS = 0.3, 0.06, 8

eigh = deferred("scipy.linalg:eigh")


@dataclass(frozen=True)
class Code:
    """Of one glyph: the examples used, with their coefficients, and each class's residual."""

    examples: Array
    coefficients: Array
    residuals: Array


class StrokeCoder:
    """Each class rebuilds the glyph's whitened stroke features from its own nearest atoms.

    An example gives an atom for each of several small warps. `prepared` has the projection's rows
    and then the atoms.
    """

    pictures = staticmethod(set_upright)
    chunk = 128  # glyphs between two reports of progress

    def __init__(self, model: DigitModel, progress: Progress, prepared: Array | None) -> None:
        self.model, self.classes = model, np.unique(model.labels)
        self._warps = WARPS[: max(0, MOST_ATOMS // len(model.labels) - 1) | 1]
        self._order = np.argsort(model.labels, kind="stable")
        self._starts = len(self._warps) * np.searchsorted(
            model.labels[self._order], [*self.classes, 10]
        )
        shape = LENGTH + len(model.labels) * len(self._warps), COMPONENTS
        ready = prepared is not None and prepared.shape == shape and prepared.dtype == np.float32
        self.prepared = prepared if ready and prepared is not None else np.empty(shape, np.float32)
        self._projection, self.atoms = self.prepared[:LENGTH], self.prepared[LENGTH:]
        self._leading = self.atoms[:, : LEADING if len(self.atoms) > MANY_ATOMS else COMPONENTS].T
        if not ready:
            self._prepare(progress)

    def _prepare(self, progress: Progress) -> None:
        progress(0, "Preparing the model")
        self._projection[:] = self._learn_projection(span(progress, 0, 0.3))
        parts = chunks(len(self._order), 256)
        for part, atoms in zip(parts, parallel_map(self._atoms_of, parts), strict=True):
            progress(0.3 + 0.7 * part.stop / len(self._order), "Preparing the model")
            self.atoms[part.start * len(self._warps) : part.stop * len(self._warps)] = atoms

    def signals(self, features: Array) -> Array:
        signals = features @ self._projection
        return signals / np.linalg.norm(signals, axis=1, keepdims=True).clip(1e-9)

    def code(self, glyphs: Array) -> list[Code]:
        signals, codes = self.signals(describe(glyphs)), []
        likeness = signals[:, : len(self._leading)] @ self._leading
        ranks = (-np.maximum.reduceat(likeness, self._starts[:-1], axis=1)).argsort().argsort()
        for signal, alike, counts in zip(
            signals, likeness, np.where(ranks < CONTENDERS, NEIGHBOURS, FEW_NEIGHBOURS), strict=True
        ):
            atoms, weights, errors = code_by_class(
                signal, self.atoms, alike, self._starts, counts, RIDGE
            )
            examples = self._order[atoms[weights > 0] // len(self._warps)]
            codes.append(Code(examples, weights[weights > 0], np.sqrt(errors.clip(0))))
        return codes

    def _warped(self, examples: Array) -> Array:
        """Examples × warps × features."""
        return np.stack(
            [describe(self.model.glyphs[examples], warp) for warp in self._warps], axis=1
        )

    def _atoms_of(self, part: slice) -> Array:
        return self.signals(self._warped(self._order[part]).reshape(-1, LENGTH))

    def _learn_projection(self, progress: Progress) -> Array:
        """Onto the principal components, with the variation within a class partly undone.

        The components come in order of their size.
        """
        some = self._order[:: -(-len(self._order) // STATISTICS_FROM)]
        parts, features = [some[part] for part in chunks(len(some), 256)], list[Array]()
        for found in parallel_map(self._warped, parts):
            features.append(found)
            progress(len(features) / len(parts), "Preparing the model")
        rows = np.concatenate(features).reshape(-1, LENGTH)
        basis = eigh(rows.T @ rows, subset_by_index=(LENGTH - COMPONENTS, LENGTH - 1))[1]
        reduced, labels = rows @ basis, np.repeat(self.model.labels[some], len(self._warps))
        for label in np.unique(labels):
            reduced[labels == label] -= reduced[labels == label].mean(axis=0)
        variances, axes = np.linalg.eigh(reduced.T @ reduced)
        whitening = basis @ axes / np.sqrt(variances + SHRINKAGE * variances.mean() + 1e-6)
        whitened = rows @ whitening
        return (whitening @ np.linalg.eigh(whitened.T @ whitened)[1][:, ::-1]).astype(np.float32)


class PixelCoder:
    """One code on the binarised examples of all classes; a class's own part leaves its residual."""

    def __init__(self, model: DigitModel, method: str) -> None:
        self.model, self.classes = model.first_of_each(PAPER_EXAMPLES), np.unique(model.labels)
        self.atoms, self._method = self.signals(self.model.glyphs), method
        self.chunk = 8 if method == "half" else 128
        self._gram = self.atoms @ self.atoms.T
        self._largest = float(eigh(self._gram, eigvals_only=True)[-1])

    @staticmethod
    def signals(glyphs: Array) -> Array:
        pixels = (glyphs.reshape(len(glyphs), -1) > 127).astype(float)
        return pixels / np.linalg.norm(pixels, axis=1, keepdims=True).clip(1)

    @staticmethod
    def pictures(glyphs: Array) -> Array:
        return 255.0 * (glyphs > 127)

    def code(self, glyphs: Array) -> list[Code]:
        signals = self.signals(glyphs)
        if self._method == "omp":
            coder = Coder(self.atoms, order_recursive=False)
            codes = coder.code(signals, min(OMP_ATOMS, len(self.atoms))).dense()
        else:
            correlations = signals @ self.atoms.T
            codes = lasso(self._gram, correlations, L1_PENALTY)
            if self._method == "half":  # from zero, it would settle in a poor local minimum
                codes = half_thresholding(
                    self._gram, correlations, HALF_PENALTY, self._largest, codes
                )
        errors = partial(class_errors, atoms=self.atoms, classes=self.model.labels, count=10)
        return [
            Code(
                np.flatnonzero(code),
                code[code != 0],
                np.sqrt(errors(signal, code=code)[self.classes]),
            )
            for signal, code in zip(signals, codes, strict=True)
        ]
