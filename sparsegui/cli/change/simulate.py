"""Estimate the differences between frames as a compressive camera would."""

import argparse

from sparsegui import engine
from sparsegui.analysis.change.settings import ChangeSettings
from sparsegui.cli.change.common import add_frames, exported
from sparsegui.cli.common import Output, add_output, add_settings, settings_from
from sparsegui.progress import Progress, span


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_frames(parser)
    add_output(parser, "a folder for the differences, masks, table and matrix")
    add_settings(parser, ChangeSettings)


def run(options: argparse.Namespace, progress: Progress) -> Output:
    settings, start = settings_from(options, ChangeSettings), span(progress, 0, 0.1)
    found = engine.simulated_run(engine.Footage(options.frames, start), settings, start)
    return exported(found, options, span(progress, 0.1, 1))
