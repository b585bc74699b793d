"""Rank a table's columns, or the images' pixels, and keep the best."""

import argparse
from pathlib import Path

from sparsegui.cli.collections.common import LABELLED, add_collection, open_collection
from sparsegui.cli.common import Report, add_exports, add_settings, settings_from
from sparsegui.files.provenance import provenance_of
from sparsegui.progress import Progress, span
from sparsegui.selection.settings import SelectSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_collection(parser, LABELLED)
    add_settings(parser, SelectSettings)
    parser.add_argument(
        "-o", "--output", type=Path, metavar="OUT", help="save the kept columns as CSV"
    )
    add_exports(parser, ranking="save every feature's rank and score")


def run(options: argparse.Namespace, progress: Progress) -> Report:
    settings = settings_from(options, SelectSettings)
    from sparsegui.workflows.collections import selecting

    collection = open_collection(options, progress, options.output, options.ranking)
    found = selecting.select_in(collection, settings, span(progress, 0.1, 1))
    method, chosen, names = (
        found.method(settings),
        found.chosen(settings),
        selecting.feature_names(collection),
    )
    made = provenance_of("select", settings.record() | {"picked": method}, collection.sources)
    if options.output:
        selecting.chosen_table(collection, chosen).save(options.output, made)
    if options.ranking:
        selecting.ranking_table(collection, found, settings).save(options.ranking, made)
    kept = [names[at] for at in chosen]
    record = {
        "method": method,
        "kept": kept,
        "ranking": [names[at] for at in found.rankings[method]],
        "counts": found.counts.tolist(),
        "accuracy": {name: each.mean(axis=0).tolist() for name, each in found.accuracies.items()},
        "objective": found.objectives,
    }
    notes = [*collection.notes, *collection.class_notes(), str(selecting.best_table(found))]
    notes.append(found.summary(settings))
    return Report("\n".join(kept), record, notes, collection.problems)
