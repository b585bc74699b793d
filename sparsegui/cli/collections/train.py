"""Train a classifier on labelled images or table rows."""

import argparse

from sparsegui import engine
from sparsegui.analysis.collections.classification.settings import ClassifySettings
from sparsegui.cli.collections.common import LABELLED, add_collection, open_collection
from sparsegui.cli.common import Output, add_output, add_settings, check_model_output, settings_from
from sparsegui.progress import Progress, span
from sparsegui.saved import kinds


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_collection(parser, LABELLED)
    add_output(parser, "the model: a .sgmodel file")
    add_settings(parser, ClassifySettings)


def run(options: argparse.Namespace, progress: Progress) -> Output:
    settings = settings_from(options, ClassifySettings)
    check_model_output(options)
    found = open_collection(options, progress)
    model, notes, _ = engine.train_on(found, settings, span(progress, 0.1, 1))
    kinds.CLASSIFIER.save(options.output, model)
    record = {
        "output": str(options.output),
        "classes": model.classes,
        "samples": len(model.labels),
        "features": list(model.examples),
        "method": model.settings.method,
        "notes": [*found.notes, *notes],
    }
    return Output(str(options.output), record, [*found.notes, *notes], found.problems)
