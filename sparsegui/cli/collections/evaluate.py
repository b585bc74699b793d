"""Test classifiers over repeated random splits."""

import argparse

from sparsegui import engine
from sparsegui.analysis.collections.classification.settings import ClassifySettings, SplitSettings
from sparsegui.cli.collections.common import LABELLED, add_collection, open_collection
from sparsegui.cli.common import Output, add_exports, add_settings, settings_from
from sparsegui.files.provenance import provenance_of
from sparsegui.files.tables import save_table
from sparsegui.progress import Progress, span


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_collection(parser, LABELLED)
    parser.add_argument("--compare", action="store_true", help="test every method")
    add_settings(parser, SplitSettings)
    add_settings(parser, ClassifySettings)
    add_exports(parser, csv="save the table of methods")


def run(options: argparse.Namespace, progress: Progress) -> Output:
    settings, splits = (
        settings_from(options, ClassifySettings),
        settings_from(options, SplitSettings),
    )
    found = open_collection(options, progress, options.csv)
    rows, names = found.labelled()
    request = found.samples.take(rows), names, settings, splits, span(progress, 0.1, 1)
    trials = (
        list(engine.compare_classifiers(*request))
        if options.compare
        else [engine.split_trial(*request)]
    )
    if options.csv:
        made = provenance_of(
            "classify evaluate", settings.record() | splits.record(), found.sources
        )
        save_table(engine.trial_table(trials), options.csv, made)
    methods = [
        {"method": each.method, "accuracy": each.mean, "sd": each.deviation}
        | {"accuracies": each.accuracies, "rejected": each.rejected, "picked": each.picked}
        for each in trials
    ]
    confusion = trials[0].confusion
    record = methods[0] | {"classes": confusion.classes, "confusion": confusion.counts.tolist()}
    notes = [*found.notes, *found.class_notes()]
    return Output(
        str(engine.trial_table(trials)), record | {"methods": methods}, notes, found.problems
    )
