"""Remove the noise from every image in a folder."""

import argparse

from sparsegui import engine
from sparsegui.cli import denoise
from sparsegui.cli.batch.common import add_folders, run_on
from sparsegui.cli.common import Output, dictionary_from, settings_from
from sparsegui.progress import Progress
from sparsegui.workflows.settings import ExportSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_folders(parser)
    denoise.add_choices(parser)


def run(options: argparse.Namespace, progress: Progress) -> Output:
    settings = denoise.chosen_settings(options)
    recipe = engine.DenoiseRecipe(
        settings, dictionary_from(options), settings_from(options, ExportSettings)
    )
    return run_on([options.folder], recipe, options, progress)
