"""Learn a phase model from micrographs and their label images."""

import argparse
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.metallography.mapping.painting import Painting
from sparsegui.analysis.metallography.mapping.work import PhaseWork
from sparsegui.analysis.metallography.settings import MapSettings
from sparsegui.cli.common import Output, add_output, add_settings, check_model_output, settings_from
from sparsegui.errors import InputError
from sparsegui.files.folders import images_in
from sparsegui.progress import Progress, span
from sparsegui.workflows.inputs import list_readable
from sparsegui.workflows.metal.fields import Field


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("images", type=Path, metavar="IMAGES", help="a folder of micrographs")
    parser.add_argument(
        "labels", type=Path, metavar="LABELS", help="a folder of label images with the same stems"
    )
    add_output(parser, "the model: a .sgmodel file")
    parser.add_argument(
        "--unlabelled", metavar="VALUE", help="a grey value or #rrggbb colour that is no phase"
    )
    add_settings(parser, MapSettings)


def run(options: argparse.Namespace, progress: Progress) -> Output:
    settings = settings_from(options, MapSettings)
    check_model_output(options)
    frames, problems = list_readable([options.images], progress)
    engine.require_some(frames, problems)
    labels = images_in(options.labels) if options.labels.is_dir() else [options.labels]
    pairs, notes = engine.pair_labels([Field(frame) for frame in frames], labels)
    if not pairs:
        raise InputError(f"{options.labels}: no file here is named after one in {options.images}.")
    unlabelled = options.unlabelled and options.unlabelled.lower()
    painting = engine.with_labels(Painting(), pairs, span(progress, 0, 0.1), unlabelled)
    study = engine.PhaseStudy(PhaseWork(painting, settings))
    study.model(span(progress, 0.1, 0.6))
    model = study.validated_model(span(progress, 0.6, 1))
    notes = [*(f"Left out {each}" for each in problems), *notes, *study.save(options.output)]
    if len(pairs) < len(frames):
        notes.append(f"{len(frames) - len(pairs)} of the images have no labels.")
    notes.append(engine.validation_text(model))
    record = {
        "output": str(options.output),
        "phases": model.names,
        "images": len(pairs),
        "accuracy": model.validation and model.validation.accuracy,
        "mean_iou": model.validation and model.validation.mean_overlap,
        "notes": notes,
    }
    return Output(str(options.output), record, notes)
