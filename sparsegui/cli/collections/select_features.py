"""Rank a table's columns, or the images' pixels, and keep the best."""

import argparse
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.collections.selection.settings import SelectSettings
from sparsegui.cli.collections.common import LABELLED, add_collection, open_collection
from sparsegui.cli.common import Output, add_exports, add_settings, settings_from
from sparsegui.files.provenance import provenance_of
from sparsegui.files.tables import save_table
from sparsegui.progress import Progress, span


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_collection(parser, LABELLED)
    add_settings(parser, SelectSettings)
    parser.add_argument(
        "-o", "--output", type=Path, metavar="OUT", help="save the kept columns as CSV"
    )
    add_exports(parser, ranking="save every feature's rank and score")


def run(options: argparse.Namespace, progress: Progress) -> Output:
    settings = settings_from(options, SelectSettings)
    collection = open_collection(options, progress, options.output, options.ranking)
    found = engine.select_in(collection, settings, span(progress, 0.1, 1))
    method, chosen, names = (
        found.method(settings),
        found.chosen(settings),
        engine.feature_names(collection),
    )
    made = provenance_of("select", settings.record() | {"picked": method}, collection.sources)
    if options.output:
        save_table(engine.chosen_table(collection, chosen), options.output, made)
    if options.ranking:
        save_table(engine.ranking_table(collection, found, settings), options.ranking, made)
    kept = [names[at] for at in chosen]
    record = {
        "method": method,
        "kept": kept,
        "ranking": [names[at] for at in found.rankings[method]],
        "counts": found.counts.tolist(),
        "accuracy": {name: each.mean(axis=0).tolist() for name, each in found.accuracies.items()},
        "objective": found.objectives,
    }
    notes = [*collection.notes, *collection.class_notes(), str(engine.best_table(found))]
    notes.append(found.summary(settings))
    return Output("\n".join(kept), record, notes, collection.problems)
