"""Remove the noise from every image in a folder."""

import argparse

from sparsegui.cli import denoise
from sparsegui.cli.batch.common import add_folders, run_on
from sparsegui.cli.common import Report, dictionary_from
from sparsegui.progress import Progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_folders(parser)
    denoise.add_choices(parser)


def run(options: argparse.Namespace, progress: Progress) -> Report:
    settings = denoise.chosen_settings(options)
    from sparsegui.workflows.batch.recipes.denoising import Denoising

    recipe = Denoising(settings, dictionary_from(options))
    return run_on([options.folder], recipe, options, progress)
