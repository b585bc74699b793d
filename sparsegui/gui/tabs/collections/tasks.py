"""The Collections tab's work. It runs off the GUI thread."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sparsegui import engine
from sparsegui.analysis.collections.classification.settings import ClassifySettings
from sparsegui.analysis.confusion import Confusion
from sparsegui.arrays import Array
from sparsegui.descriptors import COLUMNS
from sparsegui.files.table_choices import TableChoices
from sparsegui.progress import Progress, span
from sparsegui.tables import Table

BARS_HEIGHT, BARS_WIDTH, DEVIATIONS = 48, 96, 3


@dataclass(frozen=True)
class ShownCollection:
    """A collection with a picture of each sample. A table's row is bars of its standard scores."""

    collection: engine.Collection
    scores: Array | None

    def picture(self, row: int) -> Array:
        if self.scores is None:
            return self.collection.samples.data[row]
        heights = np.linspace(DEVIATIONS, -DEVIATIONS, BARS_HEIGHT)[:, None]
        values = self.scores[row, np.arange(BARS_WIDTH) * self.scores.shape[1] // BARS_WIDTH]
        inside = (heights * values > 0) & (abs(heights) <= abs(values))
        return np.where(inside, 60, 225).astype(np.uint8)


@dataclass(frozen=True)
class Answered:
    """`confusion` is None unless the samples' classes are known."""

    shown: ShownCollection
    answers: dict[int, engine.Answer]
    table: Table
    confusion: Confusion | None


@dataclass(frozen=True)
class Trained:
    """`plane` has the model's examples, which are these `rows` of the collection."""

    model: engine.ClassifierModel
    notes: list[str]
    plane: Array
    rows: Array


def load(
    paths: Sequence[Path], label: str | None, choices: TableChoices, progress: Progress
) -> ShownCollection:
    return _shown(engine.load_collection(paths, progress, label, choices=choices))


def train(
    shown: ShownCollection, settings: ClassifySettings, progress: Progress
) -> Iterator[Trained | Answered]:
    """The model first, and then its test."""
    model, notes, used = engine.train_on(shown.collection, settings, span(progress, 0, 0.4))
    model.fitted(span(progress, 0.4, 0.5))
    yield Trained(model, notes, model.plane(), used)
    rows, names = shown.collection.labelled()
    samples = shown.collection.samples.take(rows)
    found = engine.held_out_answers(samples, names, settings, span(progress, 0.5, 1))
    answers = {int(rows[at]): answer for at, answer in found.items()}
    yield _answered(shown, answers, f"each held out in {engine.FOLDS}-fold cross-validation")


def classify(model: engine.ClassifierModel, paths: Sequence[Path], progress: Progress) -> Answered:
    collection, answers = engine.classify_files(model, paths, progress)
    return _answered(_shown(collection), dict(enumerate(answers)), "by their own classes")


def _shown(collection: engine.Collection) -> ShownCollection:
    if not collection.samples.columns:
        return ShownCollection(collection, None)
    table = collection.samples.vectors(COLUMNS)
    return ShownCollection(collection, engine.Standardiser.of(table)(table))


def _answered(shown: ShownCollection, answers: dict[int, engine.Answer], method: str) -> Answered:
    labels = shown.collection.labels
    known = [row for row, each in answers.items() if labels[row] in each.classes]
    truths, given = [labels[row] for row in known], [answers[row].label for row in known]
    confusion = engine.confusion_of(truths, given, method) if known else None
    return Answered(shown, answers, engine.classified_table(shown.collection, answers), confusion)
