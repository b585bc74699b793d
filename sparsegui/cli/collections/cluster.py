"""Sort images or table rows into groups."""

import argparse
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.collections.clustering.settings import ClusterSettings
from sparsegui.cli.collections.common import add_collection, open_collection
from sparsegui.cli.common import Output, add_exports, add_settings, settings_from
from sparsegui.files.provenance import provenance_of
from sparsegui.files.tables import save_table
from sparsegui.progress import Progress, span


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_collection(parser, "a folder, a CSV table, or a .mat or .npz matrix")
    add_settings(parser, ClusterSettings, aliases={"groups": "-k"})
    parser.add_argument(
        "--copy-to", type=Path, metavar="FOLDER", help="copy the images into a sub-folder a group"
    )
    add_exports(parser, csv="save each sample's group")


def run(options: argparse.Namespace, progress: Progress) -> Output:
    settings = settings_from(options, ClusterSettings)
    collection = open_collection(options, progress, options.csv)
    if options.copy_to:
        engine.check_copying(collection, options.copy_to)
    found = engine.cluster(collection.samples, settings, span(progress, 0.1, 1))
    made = provenance_of(
        "cluster", settings.record() | {"picked": found.features}, collection.sources
    )
    if options.copy_to:
        engine.copy_groups(collection, found, options.copy_to, made, progress)
    table = engine.group_table(collection, found)
    if options.csv:
        save_table(table, options.csv, made)
    record = [
        collection.record(row) | {"cluster": group, "membership": strength}
        for row, (_, group, strength) in enumerate(table.rows)
    ]
    text = "\n".join(f"{name}\t{group}" for name, group, _ in table.rows)
    return Output(text, record, [*collection.notes, str(found)], collection.problems)
