"""Test a reference library on its own images, held out in turn."""

import argparse
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.metallography.settings import RecognitionSettings
from sparsegui.cli.common import Output, add_settings, settings_from
from sparsegui.cli.metal.common import open_library
from sparsegui.progress import Progress
from sparsegui.tables import Table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, help="a library. Default: the UHCS starter library.")
    add_settings(parser, RecognitionSettings)


def run(options: argparse.Namespace, progress: Progress) -> Output:
    settings = settings_from(options, RecognitionSettings)
    found = engine.validate_library(open_library(options.model), settings.method, progress)
    record = {
        "accuracy": found.confusion.accuracy,
        "method": found.confusion.method,
        "classes": found.confusion.classes,
        "confusion": found.confusion.counts.tolist(),
        "untested": found.untested,
    }
    return Output(f"{found}\n{Table(*found.confusion.listing())}", record)
