"""Read the digits on every page in a folder."""

import argparse

from sparsegui import engine
from sparsegui.analysis.digits.settings import PageSettings
from sparsegui.cli.batch.common import add_folders, run_on
from sparsegui.cli.common import Output, settings_from
from sparsegui.cli.digits import read
from sparsegui.cli.digits.common import open_model
from sparsegui.progress import Progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_folders(parser)
    read.add_choices(parser)


def run(options: argparse.Namespace, progress: Progress) -> Output:
    settings, region = settings_from(options, PageSettings), read.region_from(options)
    recipe = engine.DigitsRecipe(open_model(options.model), settings, region)
    return run_on([options.folder], recipe, options, progress)
