"""Recognise, or map and measure, every micrograph in a folder."""

import argparse
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.metallography.settings import MeasureSettings, RecognitionSettings
from sparsegui.cli.batch.common import add_folders, run_on
from sparsegui.cli.common import Output, add_settings, settings_from
from sparsegui.cli.metal import common, measure
from sparsegui.progress import Progress
from sparsegui.saved import kinds
from sparsegui.saved.container import kind_of
from sparsegui.workflows.batch.recipes import Recipe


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


def run(options: argparse.Namespace, progress: Progress) -> Output:
    adjustments = engine.Adjustments(common.adjustment_from(options))
    recipe: Recipe
    if options.model and kind_of(options.model) == kinds.PHASE_MODEL.name:
        study, settings = (
            common.open_study(options.model, progress),
            settings_from(options, MeasureSettings),
        )
        phase = measure.phase_number(options.phase, study.model().names)
        recipe = engine.MeasureRecipe(study.work, phase, settings, adjustments)
    else:
        library = common.open_library(options.model)
        recipe = engine.RecogniseRecipe(
            library, settings_from(options, RecognitionSettings), adjustments
        )
    return run_on([options.folder], recipe, options, progress)
