"""A classifier is its examples and what was chosen for them. The rest is worked out on use."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sparsegui.analysis.collections.classification.base import CodeClassifier
from sparsegui.analysis.collections.classification.block_rotation import BlockRotation
from sparsegui.analysis.collections.classification.kernel_src import KernelSRC
from sparsegui.analysis.collections.classification.projections import PROJECTORS, Projection
from sparsegui.analysis.collections.classification.ridge import KernelRidgeCode
from sparsegui.analysis.collections.classification.settings import (
    METHODS,
    PROJECTIONS,
    ClassifySettings,
)
from sparsegui.analysis.collections.classification.src import SRC
from sparsegui.analysis.collections.classification.strangers import Stranger, strangers_among
from sparsegui.arrays import Array
from sparsegui.descriptors import COLUMNS, DESCRIBED_AS, PRETRAINED
from sparsegui.descriptors.likeness import TELLING
from sparsegui.descriptors.pretrained.weights import require_weights
from sparsegui.descriptors.samples import Samples, Standardiser
from sparsegui.fingerprints import fingerprint
from sparsegui.parallel import serial_blas
from sparsegui.progress import Progress, in_stages, silent, span
from sparsegui.sparse.decision import Decision

SURE_MARGIN, NEVER_SURE = 0.05, 2.0  # a margin is at most 1
MOST_FAMILIAR = 1000  # examples, on which features are chosen too

Vectors = Mapping[str, Array]
"""A matrix for each kind of description, a sample a row."""


class FeatureSpace:
    """Where samples are compared: columns standardised, descriptions balanced, then projected."""

    def __init__(
        self,
        examples: Vectors,
        labels: Array,
        settings: ClassifySettings,
        shares: Mapping[str, float],
        progress: Progress = silent,
    ) -> None:
        self._standardise = Standardiser.of(examples[COLUMNS]) if COLUMNS in examples else None
        self._scales = {
            kind: np.float32(1 if kind == COLUMNS else np.sqrt(each.var(axis=0).sum()) or 1)
            / np.float32(np.sqrt(shares[kind] * len(shares)))
            for kind, each in examples.items()
        }
        self._projection: Projection | None = None
        if settings.projection != "none" and settings.method != "rotation":
            projector = PROJECTORS[settings.projection](settings.dimensions)
            self._projection = projector.fit(self(examples), labels, progress)

    @property
    def centred(self) -> bool:
        return self._standardise is not None or self._projection is not None

    def __call__(self, vectors: Vectors) -> Array:
        joined = np.hstack([vectors[kind] / scale for kind, scale in self._scales.items()])
        joined = self._standardise(joined) if self._standardise else joined
        return self._projection.transform(joined) if self._projection else joined


@dataclass(frozen=True, eq=False)
class ClassifierModel:
    """`labels` number the `classes`. `settings.method` is never `auto`; `tuning` is the ridge's.

    `shares` say how much each description of the `examples` counts. `likes` are other descriptions
    of the `familiar_rows`, by which strangers are told. A sure answer leads by `sure_margin`.
    """

    examples: Vectors
    labels: Array
    classes: tuple[str, ...]
    columns: tuple[str, ...]
    settings: ClassifySettings
    shares: Mapping[str, float]
    tuning: tuple[float, float] = (0.5, 0.01)
    sources: list[dict[str, Any]] = field(default_factory=list, compare=False)
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # of its pictures
    pictures: Sequence[bytes] = field(default=(), compare=False)  # the examples' views, encoded
    likes: Vectors = field(default_factory=dict)
    sure_margin: float = SURE_MARGIN
    _fitted: list[tuple[FeatureSpace, CodeClassifier]] = field(
        default_factory=list, init=False, compare=False
    )

    @property
    def fingerprint(self) -> str:
        return fingerprint(self)

    @property
    def features(self) -> str:
        words = DESCRIBED_AS | {COLUMNS: "The table's columns", "grid": "Pixels"}
        if len(set(self.shares.values())) == 1:
            return " + ".join(words[kind] for kind in self.shares)
        return " + ".join(
            f"{words[kind]} ({100 * share:g}%)" for kind, share in self.shares.items()
        )

    def __str__(self) -> str:
        projection = self.settings.projection if self.settings.method != "rotation" else "none"
        after = f" after {PROJECTIONS[projection]}" if projection != "none" else ""
        return f"{METHODS[self.settings.method]} on {self.features.lower()}{after}"

    def fitted(self, progress: Progress = silent) -> tuple[FeatureSpace, CodeClassifier]:
        if not self._fitted:
            progress(0, "Training")
            space = FeatureSpace(
                self.examples, self.labels, self.settings, self.shares, span(progress, 0, 0.5)
            )
            classifier = classifier_for(self.settings, self.tuning, space.centred)
            classifier.fit(space(self.examples), self.labels, span(progress, 0.5, 1))
            self._fitted.append((space, classifier))
        return self._fitted[0]

    def decide(self, samples: Samples, progress: Progress = silent) -> Iterator[Decision]:
        if PRETRAINED in self.examples:
            require_weights("This model")
        space, classifier = self.fitted(span(progress, 0, 0.3))
        stages = in_stages(self.examples, span(progress, 0.3, 0.6))
        vectors = {kind: samples.vectors(kind, part) for kind, part in stages}
        with serial_blas():
            yield from classifier.decisions(space(vectors), span(progress, 0.6, 1))

    def strangers(self, samples: Samples, progress: Progress = silent) -> Iterator[Stranger | None]:
        rows = familiar_rows(self.labels)
        known = {kind: each[rows] for kind, each in self.examples.items()} | dict(self.likes)
        telling = {kind: known[kind] for kind in (PRETRAINED, *TELLING) if kind in known}
        return strangers_among(samples, telling or known, self.labels[rows], progress)

    def plane(self) -> Array:
        """The examples in two dimensions: the projection's first two, or else PCA's."""
        points = self.fitted()[0](self.examples)
        if self.settings.projection == "none" or self.settings.method == "rotation":
            points = Projection(2).fit_transform(points)
        return np.column_stack([points, np.zeros(len(points))])[:, :2]


def classifier_for(
    settings: ClassifySettings, tuning: tuple[float, float], centred: bool
) -> CodeClassifier:
    if settings.method == "ridge":
        return KernelRidgeCode(*tuning)
    if settings.method == "kernel":
        return KernelSRC(settings.kernel, settings.penalty)
    if settings.method == "rotation":
        return BlockRotation(settings.turns, settings.scales, settings.kernel, settings.penalty)
    atoms = "examples" if settings.method == "src" else settings.method
    return SRC(settings.penalty, atoms, settings.concentration, centred)


def familiar_rows(labels: Array) -> Array:
    return even_sample(labels, MOST_FAMILIAR)


def even_sample(labels: Array, most: int) -> Array:
    """Rows in order. Where there are too many, the largest classes give way."""
    shuffled, places = np.random.default_rng(0).permutation(len(labels)), np.zeros(len(labels))
    for label in range(labels.max() + 1):
        own = shuffled[labels[shuffled] == label]
        places[own] = np.arange(len(own))
    return np.sort(np.argsort(places, kind="stable")[: max(most, 2 * (labels.max() + 1))])
