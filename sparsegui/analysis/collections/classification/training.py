"""Choosing features and method by leave-one-out cross-validation on the examples."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from scipy.special import expit

from sparsegui.analysis.collections.classification.kernels import Distances
from sparsegui.analysis.collections.classification.model import (
    ClassifierModel,
    FeatureSpace,
    classifier_for,
)
from sparsegui.analysis.collections.classification.ridge import left_out_leads
from sparsegui.analysis.collections.classification.settings import ClassifySettings
from sparsegui.arrays import Array
from sparsegui.descriptors import COLUMNS, kinds_to_try
from sparsegui.descriptors.samples import Samples
from sparsegui.errors import InputError
from sparsegui.names import counting_key
from sparsegui.progress import Progress, in_stages, reporting, silent, span

# The more generally useful come first.
CANDIDATES: list[tuple[str, ...]] = [("local", "texture"), ("turned", "texture")]
CANDIDATES += [(kind,) for kind in ("local", "turned", "texture", "lighting", "pixels")]
TUNINGS = list(product((0.5, 0.125, 2.0, 8.0), (0.01, 0.001, 0.1, 1.0)))
MOST_EXAMPLES, MOST_TO_CHOOSE_ON, MOST_CODED = 5000, 1000, 200
CLEAR_LEAD = 0.05  # a lead of this size counts as nearly right, and its negative as nearly wrong


def train(
    samples: Samples, names: Sequence[str], settings: ClassifySettings, progress: Progress = silent
) -> ClassifierModel:
    """`names` is each sample's class."""
    classes, labels = numbered(names)
    if settings.method == "rotation" and samples.columns:
        raise InputError("Block rotation needs pictures, and this is a table.")
    kept = even_sample(labels, MOST_EXAMPLES)
    samples, labels = samples.take(kept), labels[kept]
    few = even_sample(labels, MOST_TO_CHOOSE_ON)
    kinds = _features(samples.take(few), labels[few], settings, span(progress, 0, 0.8))
    model = ClassifierModel(
        {kind: samples.vectors(kind) for kind in kinds}, labels, classes, samples.columns, settings
    )
    if settings.method in ("auto", "ridge"):
        model = _with_method(model, few, span(progress, 0.8, 1))
    return model


def numbered(names: Sequence[str]) -> tuple[tuple[str, ...], Array]:
    numbers = {name: number for number, name in enumerate(sorted(set(names), key=counting_key))}
    if len(numbers) < 2:
        raise InputError("Classifying needs examples of at least two classes.")
    return tuple(numbers), np.array([numbers[name] for name in names])


def even_sample(labels: Array, most: int) -> Array:
    """Rows in order. Where there are too many, the largest classes give way."""
    shuffled, places = np.random.default_rng(0).permutation(len(labels)), np.zeros(len(labels))
    for label in range(labels.max() + 1):
        own = shuffled[labels[shuffled] == label]
        places[own] = np.arange(len(own))
    return np.sort(np.argsort(places, kind="stable")[: max(most, 2 * (labels.max() + 1))])


def _features(
    samples: Samples, labels: Array, settings: ClassifySettings, progress: Progress
) -> tuple[str, ...]:
    if samples.columns or settings.method == "rotation":
        return (COLUMNS if samples.columns else "grid",)
    wanted, distances = kinds_to_try(settings.features), {}
    for kind, part in in_stages(wanted, progress):
        part(0, "Choosing features")
        distances[kind] = Distances(samples.vectors(kind, part)).among()

    def leads(kinds: tuple[str, ...]) -> Array:
        progress(1, "Choosing features")
        joined = np.mean([distances[kind] for kind in kinds], axis=0)
        return left_out_leads(joined, labels, *TUNINGS[0])

    if settings.features != "auto":
        return (settings.features,)
    return CANDIDATES[_first_as_good([*map(leads, CANDIDATES)], labels)]


def _with_method(model: ClassifierModel, rows: Array, progress: Progress) -> ClassifierModel:
    examples, labels = {kind: at[rows] for kind, at in model.examples.items()}, model.labels[rows]
    # A projection that has seen the labels would make every method look perfect.
    space = FeatureSpace(examples, labels, replace(model.settings, projection="none"))
    points, leads = space(examples), {}
    distances = Distances(points).among()
    for tuning in reporting(TUNINGS, progress, "Choosing the method"):
        leads[tuning] = left_out_leads(distances, labels, *tuning)
    tuning, method = TUNINGS[_first_as_good(list(leads.values()), labels)], "ridge"
    tried = even_sample(labels, MOST_CODED)
    # The ridge was tuned on these, yet it stays unless another is better by more than chance.
    right = int(np.sum(leads[tuning][tried] > 0))
    needed = right + np.sqrt(len(tried) - right)
    for other in (
        ("src", "kernel") if model.settings.method == "auto" and needed < len(tried) else ()
    ):
        progress(1, "Choosing the method")
        classifier: Any = classifier_for(
            replace(model.settings, method=other), tuning, space.centred
        )
        answers = [each.label for each in classifier.fit(points, labels).left_out(tried)]
        if (count := np.sum(labels[tried] == answers)) > needed:
            method, needed = other, count
    return replace(model, settings=replace(model.settings, method=method), tuning=tuning)


def _first_as_good(leads: Sequence[Array], labels: Array) -> int:
    """The first within a standard error of the best, so that a few lucky samples decide nothing.

    Accuracy is softened, so that it seldom ties. A class's only example cannot be left out.
    """
    counts = np.bincount(labels)[labels]
    merits = expit(3 * np.array(leads) / CLEAR_LEAD) * (counts > 1) / np.sqrt(counts)
    gaps = merits[merits.sum(axis=1).argmax()] - merits
    return int(np.argmax(gaps.sum(axis=1) <= np.linalg.norm(gaps, axis=1) + 1e-9))
