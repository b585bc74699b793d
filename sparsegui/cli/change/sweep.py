"""Tabulate the error against measurements or noise."""

import argparse
from collections import deque

from sparsegui.change.settings import ChangeSettings, SweepSettings
from sparsegui.cli.change.common import add_frames
from sparsegui.cli.common import Report, add_exports, add_settings, check_exports, settings_from
from sparsegui.progress import Progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_frames(parser)
    add_settings(parser, SweepSettings)
    add_settings(parser, ChangeSettings)
    add_exports(parser, csv="save the table")


def run(options: argparse.Namespace, progress: Progress) -> Report:
    settings, choice = settings_from(options, ChangeSettings), settings_from(options, SweepSettings)
    from sparsegui.workflows.change import sweeping
    from sparsegui.workflows.change.footage import Footage

    footage = Footage(options.frames, progress)
    check_exports(options, [options.csv], footage.files)
    (found,) = deque(sweeping.sweep_footage(footage, settings, choice, progress), 1)
    table = sweeping.sweep_table(found, choice)
    if options.csv:
        table.save(options.csv, sweeping.sweep_provenance(footage, settings, choice))
    return Report(str(table), table.records())
