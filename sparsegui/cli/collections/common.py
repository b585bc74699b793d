"""What the commands on a collection share."""

from __future__ import annotations

import argparse
from pathlib import Path

from sparsegui import engine
from sparsegui.cli.common import check_exports
from sparsegui.progress import Progress, span


def add_collection(parser: argparse.ArgumentParser, help: str) -> None:
    parser.add_argument("collection", type=Path, metavar="FOLDER|TABLE", help=help)
    add_label(parser)


def add_label(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--label",
        metavar="COLUMN",
        help="a table's class column, by title or number; '' for none. Default: found, and named.",
    )


def open_collection(
    options: argparse.Namespace, progress: Progress, *outputs: Path | None
) -> engine.Collection:
    found = engine.load_collection([options.collection], span(progress, 0, 0.1), options.label)
    check_exports(options, outputs, found.files)
    return found


LABELLED = "a folder with a sub-folder a class, a CSV table, or a .mat or .npz matrix"
