"""Choosing features and method by leave-one-out cross-validation on the examples."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from sparsegui.analysis.choosing import first_as_good
from sparsegui.analysis.collections.classification.kernels import Distances
from sparsegui.analysis.collections.classification.model import (
    NEVER_SURE,
    SURE_MARGIN,
    ClassifierModel,
    FeatureSpace,
    classifier_for,
    even_sample,
    familiar_rows,
)
from sparsegui.analysis.collections.classification.ridge import left_out_decisions, left_out_leads
from sparsegui.analysis.collections.classification.settings import ClassifySettings
from sparsegui.arrays import Array
from sparsegui.descriptors import COLUMNS, PRETRAINED, kinds_to_try
from sparsegui.descriptors.likeness import TELLING
from sparsegui.descriptors.samples import Samples
from sparsegui.errors import InputError
from sparsegui.names import counting_key
from sparsegui.parallel import chunks
from sparsegui.progress import Progress, in_stages, reporting, silent, span
from sparsegui.sparse.decision import Decision

# The more generally useful come first.
CANDIDATES: list[tuple[str, ...]] = [("local", "texture"), ("turned", "texture")]
CANDIDATES += [(kind,) for kind in ("local", "turned", "texture", "lighting", "pixels")]
TUNINGS = list(product((0.5, 0.125, 2.0, 8.0), (0.01, 0.001, 0.1, 1.0)))
PRETRAINED_SHARES = (0.75, 1, 0.5, 0.25, 0)
MOSTLY, FEWEST_TO_TRUST = 0.8, 15
MOST_EXAMPLES, MOST_CODED = 5000, 200


def train(
    samples: Samples,
    names: Sequence[str],
    settings: ClassifySettings,
    progress: Progress = silent,
    wary: bool = True,
) -> ClassifierModel:
    """`names` is each sample's class. A model that is not `wary` is poor at telling strangers."""
    classes, labels = numbered(names)
    if settings.method == "rotation" and samples.columns:
        raise InputError("Block rotation needs pictures, and this is a table.")
    kept = even_sample(labels, MOST_EXAMPLES)
    samples, labels = samples.take(kept), labels[kept]
    few = familiar_rows(labels)
    shares = _features(samples.take(few), labels[few], settings, span(progress, 0, 0.6))
    stages = in_stages(shares, span(progress, 0.6, 0.8))
    examples = {kind: samples.vectors(kind, part) for kind, part in stages}
    model = ClassifierModel(examples, labels, classes, samples.columns, settings, shares)
    if settings.method in ("auto", "ridge"):
        model = _with_method(model, few, span(progress, 0.8, 0.9))
    telling = [at for at in kinds_to_try("auto") if at in (PRETRAINED, *TELLING)]
    others = [at for at in telling if wary and not samples.columns and at not in shares]
    stages = in_stages(others, span(progress, 0.9, 1))
    return replace(model, likes={kind: samples.take(few).vectors(kind, at) for kind, at in stages})


def numbered(names: Sequence[str]) -> tuple[tuple[str, ...], Array]:
    numbers = {name: number for number, name in enumerate(sorted(set(names), key=counting_key))}
    if len(numbers) < 2:
        raise InputError("Classifying needs examples of at least two classes.")
    return tuple(numbers), np.array([numbers[name] for name in names])


def _features(
    samples: Samples, labels: Array, settings: ClassifySettings, progress: Progress
) -> dict[str, float]:
    """The descriptions to use, each with its share."""
    if samples.columns or settings.method == "rotation":
        return {COLUMNS if samples.columns else "grid": 1}
    if settings.features != "auto":
        return {settings.features: 1}
    distances = {}
    for kind, part in in_stages(kinds_to_try("auto"), progress):
        part(0, "Choosing features")
        distances[kind] = Distances(samples.vectors(kind, part)).among()

    def leads_by(shares: dict[str, float]) -> Array:
        progress(1, "Choosing features")
        joined = np.sum([share * distances[kind] for kind, share in shares.items()], axis=0)
        return left_out_leads(joined, labels, *TUNINGS[0])

    mixes = [dict.fromkeys(kinds, 1 / len(kinds)) for kinds in CANDIDATES]
    own = mixes[first_as_good([*map(leads_by, mixes)], labels)]
    if PRETRAINED not in distances:
        return own
    mixes = [
        {PRETRAINED: share} | {kind: (1 - share) * each for kind, each in own.items()}
        for share in PRETRAINED_SHARES
    ]
    leads = [*map(leads_by, mixes)]
    # However little, none may do worse than the last, which is without it.
    fit = [at for at, each in enumerate(leads) if np.sum(each > 0) >= np.sum(leads[-1] > 0)]
    best = mixes[fit[first_as_good([leads[at] for at in fit], labels)]]
    return {kind: share for kind, share in best.items() if share}


def _with_method(model: ClassifierModel, rows: Array, progress: Progress) -> ClassifierModel:
    examples, labels = {kind: at[rows] for kind, at in model.examples.items()}, model.labels[rows]
    # A projection that has seen the labels would make every method look perfect.
    space = FeatureSpace(examples, labels, replace(model.settings, projection="none"), model.shares)
    points, leads = space(examples), {}
    distances = Distances(points).among()
    for tuning in reporting(TUNINGS, progress, "Choosing the method"):
        leads[tuning] = left_out_leads(distances, labels, *tuning)
    tuning, method = TUNINGS[first_as_good(list(leads.values()), labels)], "ridge"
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
        classifier.fit(points, labels)
        parts = reporting(chunks(len(tried), 50), span(progress, 1, 1), "Choosing the method")
        answers = [each.label for some in parts for each in classifier.left_out(tried[some])]
        if (count := np.sum(labels[tried] == answers)) > needed:
            method, needed = other, count
    model = replace(model, settings=replace(model.settings, method=method), tuning=tuning)
    margin = _sure_margin(left_out_decisions(distances, labels, *tuning), labels)
    if method != "ridge":  # its margins are on another scale
        margin = SURE_MARGIN if needed >= MOSTLY * len(tried) or margin != NEVER_SURE else margin
    return replace(model, sure_margin=margin)


def _sure_margin(left_out: list[Decision], labels: Array) -> float:
    """The least from which the left-out examples were mostly right."""
    tested = np.bincount(labels)[labels] > 1
    if tested.sum() < 2 * FEWEST_TO_TRUST:
        return SURE_MARGIN
    right = np.equal([each.label for each in left_out], labels)[tested]
    margins = np.array([each.margin for each in left_out])[tested]
    for least in np.arange(SURE_MARGIN, 1, 0.01):
        clear = right[margins >= least]
        if len(clear) >= max(FEWEST_TO_TRUST, len(right) / 10) and clear.mean() >= MOSTLY:
            return round(float(least), 2)
    return NEVER_SURE
