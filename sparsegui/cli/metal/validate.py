"""Test a reference library on its own images, held out in turn."""

import argparse
from pathlib import Path

from sparsegui.cli.common import Report, add_settings, settings_from
from sparsegui.cli.metal.common import open_library
from sparsegui.metallography.settings import RecognitionSettings
from sparsegui.progress import Progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, help="a library. Default: the UHCS starter library.")
    add_settings(parser, RecognitionSettings)


def run(options: argparse.Namespace, progress: Progress) -> Report:
    settings = settings_from(options, RecognitionSettings)
    from sparsegui.files.tables import Table
    from sparsegui.metallography.recognition.validation import validate

    found = validate(open_library(options.model), settings.method, progress)
    record = {
        "accuracy": found.confusion.accuracy,
        "method": found.confusion.method,
        "classes": found.confusion.classes,
        "confusion": found.confusion.counts.tolist(),
        "untested": found.untested,
    }
    return Report(f"{found}\n{Table(*found.confusion.listing())}", record)
