"""Measure area fractions, particles and grain size over fields."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.metallography.settings import MeasureSettings
from sparsegui.cli.common import Output, add_exports, add_settings, check_exports, settings_from
from sparsegui.cli.metal import common
from sparsegui.errors import InputError
from sparsegui.files.images.reader import frame_record
from sparsegui.progress import Progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_images(parser)
    parser.add_argument("--model", type=Path, required=True, help="a phase model")
    add_choices(parser)
    add_exports(
        parser,
        csv="save a table with a row a field",
        particles="save a table with a row a particle",
        report="save a PDF report",
    )


def add_choices(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--phase",
        metavar="NAME",
        help="the phase whose particles and intercepts are measured. Default: the model's last.",
    )
    add_settings(parser, MeasureSettings)


def run(options: argparse.Namespace, progress: Progress) -> Output:
    settings = settings_from(options, MeasureSettings)
    fields, problems = common.fields_from(options, progress)
    outputs = {"fields": options.csv, "particles": options.particles, "report": options.report}
    check_exports(options, list(outputs.values()), [each.frame.path for each in fields])
    study = common.open_study(options.model, progress)
    names = study.model().names
    phase = phase_number(options.phase, names)
    measured, survey = engine.export_figures(
        study, fields, phase, settings, outputs, common.print_report, progress, problems
    )
    doubts = study.doubts(measured)
    notes = [*survey.notes, *doubts, engine.validation_text(study.model())]
    rows = zip(measured, survey.by_field().records(), strict=True)
    record = {
        "summary": survey.summary().records(),
        "fields": [frame_record(field.frame) | row for field, row in rows],
        "settings": settings.record(),
        "notes": notes,
    }
    return Output(str(survey.summary()), record, notes, problems)


def phase_number(name: str | None, names: Sequence[str]) -> int:
    if name is not None and name not in names:
        raise InputError(f"The model has no phase “{name}”; it has {', '.join(names)}.")
    return len(names) - 1 if name is None else names.index(name)
