"""The `classify` commands."""

from __future__ import annotations

from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.collections.classification.settings import ClassifySettings, SplitSettings
from sparsegui.cli.commands import (
    Argument,
    Call,
    Output,
    argument,
    command,
    exports,
    flags,
    output,
    paths,
    switch,
    together,
)
from sparsegui.files.table_choices import DECIMAL_MARKS, ROLES, TableChoices
from sparsegui.files.tables import save_table
from sparsegui.progress import span
from sparsegui.saved import kinds

TABLE = together(
    argument(
        "--label",
        "COLUMN",
        "a table's class column, by title or number; '' for none. Default: found, and named.",
        type=str,
    ),
    argument(
        "--role",
        ("COLUMN", "ROLE"),
        f"take a column as: {', '.join(ROLES)}",
        type=str,
        nargs=2,
        action="append",
    ),
    argument("--decimal", "point|comma", "a table's decimal mark", type=str, choices=DECIMAL_MARKS),
    argument("--sheet", "NAME", "a workbook's sheet. Default: the first with a table.", type=str),
)
LABELLED = "a folder with a sub-folder a class, a CSV or xlsx table, or a .mat or .npz matrix"


def collection(help: str = LABELLED) -> Argument:
    return together(argument("collection", "FOLDER|TABLE", help), TABLE)


def _choices(call: Call) -> TableChoices:
    roles = tuple((column, role) for column, role in call.role or ())
    return TableChoices(roles, call.decimal or "", call.sheet or "")


def open_collection(call: Call, *outputs: Path | None) -> engine.Collection:
    found = engine.load_collection(
        [call.collection], span(call.progress, 0, 0.1), call.label, choices=_choices(call)
    )
    call.check(*outputs, sources=found.files)
    return found


@command(
    "classify train", collection(), output("the model: a .sgmodel file"), flags(ClassifySettings)
)
def train(call: Call) -> Output:
    """Train a classifier on labelled images or table rows."""
    settings = call.settings(ClassifySettings)
    call.check_model_output()
    found = open_collection(call)
    model, notes, _ = engine.train_on(found, settings, span(call.progress, 0.1, 1))
    kinds.CLASSIFIER.save(call.output, model)
    notes = [*found.notes, *notes]
    record = {"classes": model.classes, "samples": len(model.labels), "features": [*model.examples]}
    return call.saved(
        notes,
        found.problems,
        **record,
        used=model.shares,
        method=model.settings.method,
        notes=notes,
    )


@command(
    "classify evaluate",
    collection(),
    switch("--compare", "test every method"),
    flags(SplitSettings),
    flags(ClassifySettings),
    exports(csv="save the table of methods"),
)
def evaluate(call: Call) -> Output:
    """Test classifiers over repeated random splits."""
    settings, splits = call.settings(ClassifySettings), call.settings(SplitSettings)
    rows, names = (found := open_collection(call, call.csv)).labelled()
    asked = found.samples.take(rows), names, settings, splits, span(call.progress, 0.1, 1)
    trials = [*engine.compare_classifiers(*asked)] if call.compare else [engine.split_trial(*asked)]
    table, confusion = engine.trial_table(trials), trials[0].confusion
    if call.csv:
        save_table(table, call.csv, found.provenance("classify evaluate", settings, splits))
    methods = [
        {"method": each.method, "accuracy": each.mean, "sd": each.deviation}
        | {"accuracies": each.accuracies, "rejected": each.rejected, "picked": each.picked}
        for each in trials
    ]
    record = methods[0] | {"classes": confusion.classes, "confusion": confusion.counts.tolist()}
    notes = [*found.notes, *found.class_notes()]
    return Output(table, record | {"methods": methods}, notes, found.problems)


@command(
    "classify predict",
    paths("files or folders, or one table"),
    argument("--model", None, "from `classify train`", required=True),
    TABLE,
    exports(csv="save the answers as a table"),
)
def predict(call: Call) -> Output:
    """Classify images or table rows with a trained model."""
    call.check(call.csv, sources=call.images)
    model = kinds.CLASSIFIER.load(call.model, call.progress)
    found, answers = engine.classify_files(
        model, call.images, call.progress, call.label, _choices(call)
    )
    if call.csv:
        call.check(call.csv, sources=found.files)
        table = engine.classified_table(found, dict(enumerate(answers)))
        save_table(table, call.csv, engine.classifying_provenance(found, model))
    record = [
        found.record(row)
        | {"label": each.label, "verdict": each.verdict, "margin": each.decision.margin}
        | {"used": model.shares, "out_of_range": [*each.stranger.columns] if each.stranger else []}
        | {"residuals": dict(zip(each.classes, each.decision.residuals.tolist(), strict=True))}
        for row, each in enumerate(answers)
    ]
    text = "\n".join(f"{name}\t{each}" for name, each in zip(found.names, answers, strict=True))
    return Output(text, record, found.notes, found.problems)
