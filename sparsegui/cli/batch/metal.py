"""Recognise, or map and measure, every micrograph in a folder."""

import argparse
from pathlib import Path

from sparsegui.cli.batch.common import add_folders, run_on
from sparsegui.cli.common import Report, add_settings, settings_from
from sparsegui.cli.metal import common, measure
from sparsegui.files.container import kind_of
from sparsegui.metallography.settings import MeasureSettings, RecognitionSettings
from sparsegui.progress import Progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_folders(parser)
    parser.add_argument(
        "--model",
        type=Path,
        help="a library to recognise with, or a phase model to map and measure with. Default: "
        "the UHCS starter library.",
    )
    common.add_adjustment(parser)
    add_settings(parser, RecognitionSettings)
    measure.add_choices(parser)


def run(options: argparse.Namespace, progress: Progress) -> Report:
    from sparsegui.metallography.saving import PHASES
    from sparsegui.workflows.batch.recipes import Recipe
    from sparsegui.workflows.batch.recipes.metal import Adjustments, Measuring, Recognising

    adjustments = Adjustments(common.adjustment_from(options))
    recipe: Recipe
    if options.model and kind_of(options.model) == PHASES:
        study, settings = common.open_study(options.model), settings_from(options, MeasureSettings)
        phase = measure.phase_number(options.phase, study.model().names)
        recipe = Measuring(study.work, phase, settings, adjustments)
    else:
        library = common.open_library(options.model)
        recipe = Recognising(library, settings_from(options, RecognitionSettings), adjustments)
    return run_on([options.folder], recipe, options, progress)
