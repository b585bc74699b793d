"""Name the microstructure in each micrograph."""

import argparse
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.metallography.settings import RecognitionSettings
from sparsegui.cli.common import Output, add_exports, add_settings, check_exports, settings_from
from sparsegui.cli.metal import common
from sparsegui.files.images.reader import frame_record
from sparsegui.progress import Progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_images(parser)
    parser.add_argument("--model", type=Path, help="a library. Default: the UHCS starter library.")
    add_settings(parser, RecognitionSettings)
    add_exports(parser, csv="save the answers as a table", report="save a PDF report")


def run(options: argparse.Namespace, progress: Progress) -> Output:
    settings = settings_from(options, RecognitionSettings)

    fields, problems = common.fields_from(options, progress)
    check_exports(options, [options.csv, options.report], [each.frame.path for each in fields])
    library = common.open_library(options.model)
    outputs = {"table": options.csv, "report": options.report}
    answers = engine.export_answers(
        fields, library, settings, outputs, common.print_report, progress, problems
    )
    record = [
        frame_record(field.frame)
        | {
            "label": found.label,
            "verdict": found.verdict,
            "answer": str(found),
            "margin": found.decision.margin,
            "residuals": dict(zip(found.classes, found.decision.residuals.tolist(), strict=True)),
            "nearest": [{"name": each.name, "class": each.label} for each, _ in found.nearest],
        }
        for field, found in answers.items()
    ]
    text = "\n".join(f"{field.name}\t{each}" for field, each in answers.items())
    return Output(text, record, failures=problems)
