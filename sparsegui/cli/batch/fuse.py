"""Fuse every pair in a folder, or across two."""

import argparse
from pathlib import Path

from sparsegui import engine
from sparsegui.cli import fuse
from sparsegui.cli.batch.common import add_folders, run_on
from sparsegui.cli.common import Output, dictionary_from, settings_from
from sparsegui.progress import Progress
from sparsegui.workflows.settings import ExportSettings, FileFusionSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_folders(parser)
    parser.add_argument(
        "second", nargs="?", type=Path, metavar="SECOND", help="a folder of each image's partner"
    )
    fuse.add_choices(parser)


def run(options: argparse.Namespace, progress: Progress) -> Output:
    settings = settings_from(options, FileFusionSettings)
    recipe = engine.FuseRecipe(
        settings, dictionary_from(options), settings_from(options, ExportSettings)
    )
    folders = [options.folder, *filter(None, [options.second])]
    return run_on(folders, recipe, options, progress)
