"""The Collections tab's work. It runs off the GUI thread."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.collections.classification.settings import ClassifySettings
from sparsegui.analysis.confusion import Confusion
from sparsegui.arrays import Array
from sparsegui.files import DATA_SUFFIXES, MATRIX_SUFFIXES
from sparsegui.files.sheets import Sheet, read_sheet
from sparsegui.files.table_choices import TableChoices
from sparsegui.progress import Progress, span
from sparsegui.tables import Table


@dataclass(frozen=True)
class Request:
    """A collection to open. `label` is a table's class column, or None to find it."""

    paths: list[Path]
    label: str | None = None
    choices: TableChoices = TableChoices()


@dataclass(frozen=True)
class Answered:
    """`confusion` is None unless the samples' classes are known."""

    shown: engine.Collection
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


def is_table(paths: Sequence[Path]) -> bool:
    suffixes = set(DATA_SUFFIXES) - set(MATRIX_SUFFIXES)
    return len(paths) == 1 and paths[0].suffix.lower() in suffixes and not paths[0].is_dir()


def load(asked: Request, progress: Progress) -> Iterator[Sheet | engine.Collection]:
    """A table's sheet comes first, so that it can be put right if it makes no collection."""
    if not is_table(asked.paths):
        yield engine.load_collection(asked.paths, progress, choices=asked.choices)
        return
    path, choices = asked.paths[0], asked.choices
    yield (sheet := read_sheet(path, asked.label, choices, None, span(progress, 0, 0.5)))
    yield engine.collection_of(path, sheet, choices, span(progress, 0.5, 1))


def train(
    shown: engine.Collection, settings: ClassifySettings, progress: Progress
) -> Iterator[Trained | Answered]:
    """The model first, and then its test."""
    model, notes, used = engine.train_on(shown, settings, span(progress, 0, 0.4))
    model.fitted(span(progress, 0.4, 0.5))
    yield Trained(model, notes, model.plane(), used)
    rows, names = shown.labelled()
    samples = shown.samples.take(rows)
    found = engine.held_out_answers(samples, names, settings, span(progress, 0.5, 1))
    answers = {int(rows[at]): answer for at, answer in found.items()}
    yield _answered(shown, answers, "each tested by a model that had not seen it")


def classify(model: engine.ClassifierModel, paths: Sequence[Path], progress: Progress) -> Answered:
    collection, answers = engine.classify_files(model, paths, progress)
    return _answered(
        collection,
        dict(enumerate(answers)),
        "going by the classes that they came with",
    )


def _answered(shown: engine.Collection, answers: dict[int, engine.Answer], method: str) -> Answered:
    labels = shown.labels
    known = [row for row, each in answers.items() if labels[row] in each.classes]
    truths, given = [labels[row] for row in known], [answers[row].label for row in known]
    confusion = engine.confusion_of(truths, given, method) if known else None
    return Answered(shown, answers, engine.classified_table(shown, answers), confusion)
