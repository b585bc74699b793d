"""Classify images or table rows with a trained model."""

import argparse
from pathlib import Path

from sparsegui import engine
from sparsegui.cli.collections.common import add_label
from sparsegui.cli.common import Output, add_exports, check_exports
from sparsegui.files.tables import save_table
from sparsegui.progress import Progress
from sparsegui.saved import kinds


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "images", nargs="+", type=Path, metavar="IMAGE", help="files or folders, or one table"
    )
    parser.add_argument("--model", type=Path, required=True, help="from `classify train`")
    add_label(parser)
    add_exports(parser, csv="save the answers as a table")


def run(options: argparse.Namespace, progress: Progress) -> Output:
    check_exports(options, [options.csv], options.images)
    model = kinds.CLASSIFIER.load(options.model, progress)
    found, answers = engine.classify_files(model, options.images, progress, options.label)
    if options.csv:
        check_exports(options, [options.csv], found.files)
        table = engine.classified_table(found, dict(enumerate(answers)))
        save_table(table, options.csv, engine.classifying_provenance(found, model))
    record = [
        found.record(row)
        | {"label": each.label, "verdict": each.verdict, "margin": each.decision.margin}
        | {"residuals": dict(zip(each.classes, each.decision.residuals.tolist(), strict=True))}
        for row, each in enumerate(answers)
    ]
    text = "\n".join(f"{name}\t{each}" for name, each in zip(found.names, answers, strict=True))
    return Output(text, record, found.notes, found.problems)
