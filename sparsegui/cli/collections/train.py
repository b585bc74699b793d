"""Train a classifier on labelled images or table rows."""

import argparse

from sparsegui.cli.collections.common import LABELLED, add_collection, open_collection
from sparsegui.cli.common import Report, add_output, add_settings, check_model_output, settings_from
from sparsegui.progress import Progress, span
from sparsegui.recognition.settings import ClassifySettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_collection(parser, LABELLED)
    add_output(parser, "the model: a .sgmodel file")
    add_settings(parser, ClassifySettings)


def run(options: argparse.Namespace, progress: Progress) -> Report:
    settings = settings_from(options, ClassifySettings)
    check_model_output(options)
    from sparsegui.recognition.saving import save_classifier
    from sparsegui.workflows.collections.classifying import train_on

    found = open_collection(options, progress)
    model, notes, _ = train_on(found, settings, span(progress, 0.1, 1))
    save_classifier(options.output, model)
    record = {
        "output": str(options.output),
        "classes": model.classes,
        "samples": len(model.labels),
        "features": list(model.examples),
        "method": model.settings.method,
        "notes": [*found.notes, *notes],
    }
    return Report(str(options.output), record, [*found.notes, *notes], found.problems)
