"""Tabulate the error against measurements or noise."""

import argparse
from collections import deque

from sparsegui import engine
from sparsegui.analysis.change.settings import ChangeSettings, SweepSettings
from sparsegui.cli.change.common import add_frames
from sparsegui.cli.common import Output, add_exports, add_settings, check_exports, settings_from
from sparsegui.files.tables import save_table
from sparsegui.progress import Progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_frames(parser)
    add_settings(parser, SweepSettings)
    add_settings(parser, ChangeSettings)
    add_exports(parser, csv="save the table")


def run(options: argparse.Namespace, progress: Progress) -> Output:
    settings, choice = settings_from(options, ChangeSettings), settings_from(options, SweepSettings)
    footage = engine.Footage(options.frames, progress)
    check_exports(options, [options.csv], footage.files)
    (found,) = deque(engine.sweep_footage(footage, settings, choice, progress), 1)
    table = engine.sweep_table(found, choice)
    if options.csv:
        save_table(table, options.csv, engine.sweep_provenance(footage, settings, choice))
    return Output(str(table), table.records())
