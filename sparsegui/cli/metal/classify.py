"""Name the microstructure in each micrograph."""

import argparse
from functools import partial
from pathlib import Path

from sparsegui.cli.common import Report, add_exports, add_settings, check_exports, settings_from
from sparsegui.cli.metal import common
from sparsegui.metallography.settings import RecognitionSettings
from sparsegui.progress import Progress
from sparsegui.workflows.batches import require_some, several_at_once


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_images(parser)
    parser.add_argument("--model", type=Path, help="a library. Default: the UHCS starter library.")
    add_settings(parser, RecognitionSettings)
    add_exports(parser, csv="save the answers as a table", report="save a PDF report")


def run(options: argparse.Namespace, progress: Progress) -> Report:
    from sparsegui.workflows.inputs import source_of

    settings = settings_from(options, RecognitionSettings)
    from sparsegui.metallography.recognition.recognition import answer_table
    from sparsegui.workflows.metal.answers import (
        recognise_field,
        recogniser_for,
        recognition_provenance,
    )

    fields, problems = common.fields_from(options, progress)
    check_exports(options, [options.csv, options.report], [each.frame.path for each in fields])
    library = common.open_library(options.model)
    recognise = partial(recognise_field, recogniser_for(library, settings.method))
    answers = dict(several_at_once(fields, recognise, progress, problems))
    require_some(answers, problems)
    if options.csv:
        answer_table((field.name, each) for field, each in answers.items()).save(
            options.csv, recognition_provenance(answers, library, settings)
        )
    if options.report:
        from sparsegui.workflows.metal.reports import recognition_report

        report = recognition_report(answers, library, settings, problems, progress)
        common.print_report(options.report, report)
    record = [
        source_of(field.frame)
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
    return Report(text, record, failures=problems)
