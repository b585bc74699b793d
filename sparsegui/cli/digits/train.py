"""Make a digit model from labelled pictures."""

import argparse
from pathlib import Path

from sparsegui import engine
from sparsegui.cli.common import Output, add_output, check_model_output
from sparsegui.cli.digits.common import add_examples, open_model
from sparsegui.errors import InputError
from sparsegui.progress import Progress
from sparsegui.saved import kinds


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_examples(parser)
    add_output(parser, "the model: a .sgmodel file")
    parser.add_argument(
        "--add-to", metavar="MODEL", help="keep this model's examples too; `bundled` names ours"
    )
    parser.add_argument("--each", type=int, metavar="N", help="use only the first N of each digit")


def run(options: argparse.Namespace, progress: Progress) -> Output:
    check_model_output(options)
    if options.each is not None and options.each < 1:
        raise InputError("--each must be 1 or more.")
    base = options.add_to and open_model(
        None if options.add_to == "bundled" else Path(options.add_to)
    )
    examples = engine.read_examples(options.examples, progress)
    model = (examples.first_of_each(options.each) if options.each else examples).model(base)
    kinds.DIGIT_MODEL.save(options.output, model)
    notes = [*examples.notes, model.summary()]
    record = {"output": str(options.output), "examples": model.counts.tolist(), "notes": notes}
    return Output(str(options.output), record, notes)
