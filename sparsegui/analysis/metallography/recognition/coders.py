"""Gabor multi-direction weighted sparse classification: the default, and the paper's form."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from sparsegui.analysis.metallography.recognition.descriptors import BLOCKS, ZOOMS
from sparsegui.analysis.metallography.recognition.library import Description
from sparsegui.arrays import Array
from sparsegui.sparse.decision import Decision, class_errors
from sparsegui.sparse.nonnegative import nonnegative_pursuit
from sparsegui.sparse.omp import Coder

MAX_ATOMS = 40
CANDIDATES = 400  # the atoms most like a signal, from which its code is chosen
RIDGE, PRETRAINED_RIDGE = 0.05, 0.1
PAPER_ATOMS = 20


class StatisticsCoder:
    """Codes each block of statistics on its own whitened dictionary, without negative weights.

    The least weighted sum of squared class residuals wins. The layout block weighs as much as the
    eight directions together.
    """

    uncertain_below = 0.05

    def __init__(self, descriptions: list[Description], labels: Array) -> None:
        statistics = np.concatenate([each.statistics for each in descriptions]).astype(float)
        self._classes = np.repeat(labels, len(ZOOMS))
        self._centre = statistics.mean(axis=0)
        blocks = [(statistics - self._centre)[:, block] for block in BLOCKS]
        self._whiteners = [_whitener(block, self._classes) for block in blocks]
        self._atoms = [
            _unit(block @ whitener) for block, whitener in zip(blocks, self._whiteners, strict=True)
        ]
        self.weights = direction_weights(self._atoms[:-1], self._classes)

    def decide(self, description: Description) -> Decision:
        """At its first two zooms. The coefficients are summed over each reference's zooms."""
        centred = description.statistics[:2] - self._centre
        shares = np.append(self.weights / self.weights.sum(), 1) / (2 * len(centred))
        count = self._classes.max() + 1
        coefficients, errors = np.zeros(len(self._classes)), np.zeros(count)
        for block, whitener, atoms, share in zip(
            BLOCKS, self._whiteners, self._atoms, shares, strict=True
        ):
            signals = _unit(centred[:, block] @ whitener)
            likeness = signals @ atoms.T
            near = np.argsort(-likeness.max(axis=0))[:CANDIDATES]
            chosen, classes = atoms[near], self._classes[near]
            codes = nonnegative_pursuit(chosen @ chosen.T, likeness[:, near], MAX_ATOMS, RIDGE)
            for signal, code in zip(signals, codes, strict=True):
                coefficients[near] += share * code
                errors += share * class_errors(signal, chosen, code, classes, count)
        by_reference = coefficients.reshape(-1, len(ZOOMS)).sum(axis=1)
        return Decision(by_reference, self._classes[:: len(ZOOMS)], np.sqrt(errors))


class PretrainedCoder:
    """Codes the pretrained description on the references', without negative weights."""

    def __init__(self, descriptions: list[Description], labels: Array) -> None:
        vectors = np.array([each.pretrained for each in descriptions], float)
        self._classes, self._centre = labels, vectors.mean(axis=0)
        self._atoms = _unit(vectors - self._centre)

    def decide(self, description: Description) -> Decision:
        signal = _unit(description.pretrained - self._centre)
        near = np.argsort(-self._atoms @ signal)[:CANDIDATES]
        chosen, code = self._atoms[near], np.zeros(len(self._atoms))
        products = chosen @ chosen.T, (chosen @ signal)[None]
        code[near] = nonnegative_pursuit(*products, MAX_ATOMS, PRETRAINED_RIDGE)[0]
        errors = class_errors(signal, self._atoms, code, self._classes, self._classes.max() + 1)
        return Decision(code, self._classes, np.sqrt(errors))


def joined(gabor: Decision, pretrained: Decision, share: float) -> Decision:
    """The pretrained description is one more block, with this `share` of the weight."""
    coefficients = (1 - share) * gabor.coefficients + share * pretrained.coefficients
    errors = (1 - share) * gabor.residuals**2 + share * pretrained.residuals**2
    return Decision(coefficients, gabor.atom_classes, np.sqrt(errors))


class PaperCoder:
    """Codes each direction's response map by OMP, and sums the codes by weight."""

    uncertain_below = 0.1

    def __init__(self, descriptions: list[Description], labels: Array) -> None:
        self._classes = labels
        self._atoms = _unit(np.stack([each.maps for each in descriptions], axis=1).astype(float))
        self._coders = [Coder(atoms, order_recursive=False) for atoms in self._atoms]
        self.weights = direction_weights(list(self._atoms), labels)

    def decide(self, description: Description) -> Decision:
        signals, steps = _unit(description.maps.astype(float)), min(PAPER_ATOMS, len(self._classes))
        codes = [
            coder.code(signal, steps).dense()[0]
            for coder, signal in zip(self._coders, signals, strict=True)
        ]
        code, count = np.average(codes, axis=0, weights=self.weights), self._classes.max() + 1
        errors = [
            class_errors(signal, atoms, code, self._classes, count)
            for signal, atoms in zip(signals, self._atoms, strict=True)
        ]
        return Decision(code, self._classes, np.sqrt(np.mean(errors, axis=0)))


def direction_weights(dictionaries: list[Array], classes: Array) -> Array:
    """Each direction's between-class over within-class variance, divided by the mean ratio."""
    ratios = []
    for atoms in dictionaries:
        means = _class_means(atoms, classes)
        ratios.append(
            (means.var(axis=0).sum() + 1e-12) / ((atoms - means).var(axis=0).sum() + 1e-12)
        )
    return np.array(ratios) / np.mean(ratios)


def _class_means(atoms: Array, classes: Array) -> Array:
    """For each atom, the mean of its class."""
    return np.array([atoms[classes == each].mean(axis=0) for each in np.unique(classes)])[classes]


def _whitener(atoms: Array, classes: Array) -> Array:
    """Undoes the within-class covariance, shrunk halfway toward its mean eigenvalue."""
    deviations, identity = atoms - _class_means(atoms, classes), np.eye(atoms.shape[1])
    within = deviations.T @ deviations / len(atoms)
    factor = cholesky(within + (np.trace(within) / len(within) + 1e-9) * identity)
    return solve_triangular(factor, identity)


def _unit(rows: Array) -> Array:
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-12)
