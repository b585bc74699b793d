"""Training on a collection, and classifying another."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from sparsegui.analysis.collections.classification.evaluation import Answer, answers_of
from sparsegui.analysis.collections.classification.model import (
    NEVER_SURE,
    ClassifierModel,
    even_sample,
)
from sparsegui.analysis.collections.classification.settings import ClassifySettings
from sparsegui.analysis.collections.classification.training import (
    MOST_EXAMPLES,
    numbered,
    train,
)
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files.images.writer import encode_image
from sparsegui.files.provenance import Provenance
from sparsegui.files.table_choices import TableChoices
from sparsegui.imaging.image import Image
from sparsegui.parallel import parallel_map
from sparsegui.progress import Progress, span
from sparsegui.tables import Table
from sparsegui.workflows.collections.loading import Collection, load_collection


def train_on(
    collection: Collection, settings: ClassifySettings, progress: Progress
) -> tuple[ClassifierModel, list[str], Array]:
    """Train a classifier on a collection.

    Also returns notes, the first of which says what was picked, and the rows that were used.
    """
    rows, names = collection.labelled()
    model = train(collection.samples.take(rows), names, settings, progress)
    notes = [f"Method used: {model}.", *collection.class_notes()]
    if model.sure_margin == NEVER_SURE:
        notes.append(
            "It was often wrong on examples that were left out, so no answer will be sure."
        )
    if len(model.labels) < len(rows):
        notes.append(
            f"{len(model.labels):,} of the {len(rows):,} samples are used, evenly by class."
        )
    used = rows[even_sample(numbered(names)[1], MOST_EXAMPLES)]
    views = [] if model.columns else [Image(collection.samples.data[row]) for row in used]
    pictures = list(parallel_map(encode_image, views))
    model = replace(model, sources=collection.sources, ranges=collection.ranges, pictures=pictures)
    return model, notes, used


def classify_files(
    model: ClassifierModel,
    paths: Sequence[Path],
    progress: Progress,
    label: str | None = None,
    choices: TableChoices = TableChoices(),
) -> tuple[Collection, list[Answer]]:
    """The collection's notes then tell of the strangers too."""
    reading = span(progress, 0, 0.3)
    found = load_collection(paths, reading, label, model.columns or None, model.ranges, choices)
    if found.samples.columns != model.columns:
        needed = f"a table with its {len(model.columns)} features" if model.columns else "pictures"
        raise InputError(f"{paths[0]}: this model classifies {needed}.")
    answers = list(answers_of(model, found.samples, span(progress, 0.3, 1)))
    notes = [*found.notes, *_stranger_notes(answers)]
    if not (model.columns or model.likes):
        notes.append("Train this model again to make it better at refusing what it has not seen.")
    return replace(found, notes=notes), answers


def classified_table(collection: Collection, answers: Mapping[int, Answer]) -> Table:
    known = any(collection.labels)
    reasoned = any(each.reason for each in answers.values())
    rows = [
        [
            *(collection.names[row], *([collection.labels[row]] if known else [])),
            *(each.label, each.verdict, 100 * each.decision.margin),
            *([each.reason] if reasoned else []),
        ]
        for row, each in sorted(answers.items())
    ]
    titles = ["Sample", *(["Class"] if known else []), "Answer", "Verdict", "Margin, %"]
    return Table([*titles, *(["Reason"] if reasoned else [])], rows)


def _stranger_notes(answers: Sequence[Answer]) -> list[str]:
    strangers = [each.stranger for each in answers if each.stranger and each.verdict == "unlike"]
    columns = Counter(name for each in strangers for name in each.columns)
    notes = [f"Unlike the examples: {len(strangers):,} of {len(answers):,}."] if strangers else []
    return notes + [
        f"“{name}” is far outside the examples' range in {count:,} of them; check its unit."
        for name, count in columns.most_common(3)
    ]


def classifying_provenance(collection: Collection, model: ClassifierModel) -> Provenance:
    chosen = {"model": model.fingerprint, "picked": str(model)}
    return collection.provenance("classify", model.settings, **chosen)
