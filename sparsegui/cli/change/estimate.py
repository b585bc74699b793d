"""Estimate differences from measurements that a device recorded."""

import argparse
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.change.settings import EstimateSettings
from sparsegui.cli.change.common import exported
from sparsegui.cli.common import Output, add_output, add_settings, settings_from
from sparsegui.progress import Progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "measurements",
        type=Path,
        metavar="MEASUREMENTS",
        help="a .npy of frames × rows × columns × M",
    )
    parser.add_argument(
        "--matrix", type=Path, required=True, help="the .npy that they were taken with"
    )
    parser.add_argument("--reference", type=Path, help="a whole frame from just before the first")
    add_output(parser, "a folder for the differences, masks and table")
    add_settings(parser, EstimateSettings)


def run(options: argparse.Namespace, progress: Progress) -> Output:
    settings = settings_from(options, EstimateSettings)
    found = engine.recorded_run(options.measurements, options.matrix, options.reference, settings)
    return exported(found, options, progress)
