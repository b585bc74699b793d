"""Read the handwritten digits on photos and scans."""

import argparse
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.digits.page.region import Region
from sparsegui.analysis.digits.settings import PageSettings
from sparsegui.cli.common import (
    Output,
    add_box,
    add_exports,
    add_settings,
    box_from,
    check_exports,
    frames_from,
    settings_from,
)
from sparsegui.cli.digits.common import add_model, open_model
from sparsegui.files.images.reader import frame_record
from sparsegui.files.tables import save_table
from sparsegui.progress import Progress
from sparsegui.workflows.digits.exports import (
    reading_provenance,
    reading_table,
    reading_text,
    save_text,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("images", nargs="+", type=Path, metavar="IMAGE", help="files or folders")
    add_choices(parser)
    add_exports(parser, csv="save a table with a row a digit", text="save the lines as text")


def add_choices(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add_box(parser, "region", "read only this part of each image")
    add_settings(parser, PageSettings)


def region_from(options: argparse.Namespace) -> Region | None:
    return Region(box) if (box := box_from(options, "region")) else None


def run(options: argparse.Namespace, progress: Progress) -> Output:
    settings, region = settings_from(options, PageSettings), region_from(options)
    frames, problems = frames_from(options, progress)
    check_exports(options, [options.csv, options.text], [frame.path for frame in frames])
    model = open_model(options.model)
    readings = dict(
        engine.each_of(
            frames,
            lambda frame, part: engine.read_frame(frame, model, settings, region, part),
            progress,
            problems,
        )
    )
    engine.require_some(readings, problems)
    sources = [each.source for each in readings.values()]
    provenance = reading_provenance(sources, model, settings, region)
    if options.csv:
        save_table(reading_table(readings), options.csv, provenance)
    if options.text:
        save_text(options.text, readings, provenance)
    record = [
        frame_record(frame)
        | {
            "lines": reading.text(),
            "digits": [
                {"line": line + 1, "digit": int(each.text), "box": each.box}
                | {"doubt": each.doubt, "flagged": each.flagged}
                for (line, _), each in reading.symbols()
                if each.glyph is not None
            ],
        }
        for frame, reading in readings.items()
    ]
    notes = [
        f"{frame.name}: {each.summary()}"
        for frame, each in readings.items()
        if each.open or not each.lines
    ]
    return Output(reading_text(readings), record, notes, problems)
