"""Test a digit model on labelled pictures."""

import argparse

from sparsegui import engine
from sparsegui.analysis.digits.settings import REJECTION_STEP, DigitSettings
from sparsegui.cli.common import Output, add_settings, settings_from
from sparsegui.cli.digits.common import add_examples, add_model, open_model
from sparsegui.progress import Progress, span
from sparsegui.tables import Table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_examples(parser)
    add_model(parser)
    add_settings(parser, DigitSettings)


def run(options: argparse.Namespace, progress: Progress) -> Output:
    settings = settings_from(options, DigitSettings)
    model = open_model(options.model)
    examples = engine.read_examples(options.examples, span(progress, 0, 0.3))
    found = engine.evaluate_digits(examples, model, settings.method, span(progress, 0.3, 1))
    curve = enumerate(found.rejection_curve().tolist())
    record = {
        "digits": len(found.truths),
        "accuracy": found.confusion.accuracy,
        "flagged": float(found.answers.flagged.mean()),
        "unflagged_error": found.unflagged_error,
        "confusion": found.confusion.counts.tolist(),
        "percent_rejected_and_wrong": [[at * REJECTION_STEP, wrong] for at, wrong in curve],
    }
    return Output(f"{found}\n{Table(*found.confusion.listing())}", record, examples.notes)
