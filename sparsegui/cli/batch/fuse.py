"""Fuse every pair in a folder, or across two."""

import argparse
from pathlib import Path

from sparsegui.cli import fuse
from sparsegui.cli.batch.common import add_folders, run_on
from sparsegui.cli.common import Report, dictionary_from, settings_from
from sparsegui.progress import Progress
from sparsegui.workflows.settings import FileFusionSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_folders(parser)
    parser.add_argument(
        "second", nargs="?", type=Path, metavar="SECOND", help="a folder of each image's partner"
    )
    fuse.add_choices(parser)


def run(options: argparse.Namespace, progress: Progress) -> Report:
    settings = settings_from(options, FileFusionSettings)
    from sparsegui.fusion.coders import coders_for
    from sparsegui.workflows.batch.recipes.fusing import Fusing

    dictionary = dictionary_from(options)
    coders_for(dictionary)  # refuses one that does not fit, once rather than for every pair
    folders = [options.folder, *filter(None, [options.second])]
    return run_on(folders, Fusing(settings, dictionary), options, progress)
