"""Test classifiers over repeated random splits."""

import argparse

from sparsegui.cli.collections.common import LABELLED, add_collection, open_collection
from sparsegui.cli.common import Report, add_exports, add_settings, settings_from
from sparsegui.files.provenance import provenance_of
from sparsegui.progress import Progress, span
from sparsegui.recognition.settings import ClassifySettings, SplitSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_collection(parser, LABELLED)
    parser.add_argument("--compare", action="store_true", help="test every method")
    add_settings(parser, SplitSettings)
    add_settings(parser, ClassifySettings)
    add_exports(parser, csv="save the table of methods")


def run(options: argparse.Namespace, progress: Progress) -> Report:
    settings, splits = (
        settings_from(options, ClassifySettings),
        settings_from(options, SplitSettings),
    )
    from sparsegui.recognition.evaluation import compare, trial, trial_table

    found = open_collection(options, progress, options.csv)
    rows, names = found.labelled()
    request = found.samples.take(rows), names, settings, splits, span(progress, 0.1, 1)
    trials = list(compare(*request)) if options.compare else [trial(*request)]
    if options.csv:
        made = provenance_of(
            "classify evaluate", settings.record() | splits.record(), found.sources
        )
        trial_table(trials).save(options.csv, made)
    methods = [
        {"method": each.method, "accuracy": each.mean, "sd": each.deviation}
        | {"accuracies": each.accuracies, "rejected": each.rejected, "picked": each.picked}
        for each in trials
    ]
    confusion = trials[0].confusion
    record = methods[0] | {"classes": confusion.classes, "confusion": confusion.counts.tolist()}
    notes = [*found.notes, *found.class_notes()]
    return Report(str(trial_table(trials)), record | {"methods": methods}, notes, found.problems)
