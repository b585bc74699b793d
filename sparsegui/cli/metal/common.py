"""What the `metal` commands share: their images, their models and their optional outputs."""

from __future__ import annotations

import argparse
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.metallography.adjustment import Adjustment
from sparsegui.analysis.metallography.lengths import microns_in
from sparsegui.analysis.metallography.mapping.work import PhaseWork
from sparsegui.analysis.metallography.recognition.library import Library
from sparsegui.cli.common import add_box, box_from
from sparsegui.errors import InputError
from sparsegui.lazy import deferred
from sparsegui.progress import Progress
from sparsegui.saved import kinds
from sparsegui.saved.bundled_models import starter_library
from sparsegui.workflows.metal.fields import Field
from sparsegui.workflows.metal.listing import list_micrographs


def add_images(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("images", nargs="+", type=Path, metavar="IMAGE", help="files or folders")
    add_adjustment(parser)


def add_adjustment(parser: argparse.ArgumentParser) -> None:
    add_box(parser, "crop", "the part to use. Default: all but the data bar.")
    parser.add_argument(
        "--pixel-size",
        metavar="LENGTH",
        help="in µm, or with a unit. Default: from each file's tags.",
    )


def adjustment_from(options: argparse.Namespace) -> Adjustment:
    size = microns_in(options.pixel_size) if options.pixel_size else None
    return Adjustment(box_from(options, "crop"), size)


def fields_from(options: argparse.Namespace, progress: Progress) -> tuple[list[Field], list[str]]:
    """Also returns a sentence for each file that could not be opened."""
    adjustment = adjustment_from(options)
    frames, problems = list_micrographs(options.images, progress)
    engine.require_some(frames, problems)
    fields = [Field(frame, adjustment) for frame in frames]
    return list({each.key: each for each in fields}.values()), problems


def open_library(path: Path | None) -> Library:
    return kinds.LIBRARY.load(path) if path else starter_library()


def open_study(path: Path, progress: Progress) -> engine.PhaseStudy:
    """The model alone, so that a map does not depend on where its image lies."""
    study = engine.PhaseStudy(kinds.PHASE_MODEL.load(path))
    try:
        model = study.validated_model(progress)  # which is learned again if need be
    except InputError as error:
        study.notes.append(str(error))
    if study.notes:
        raise InputError(f"{path}: it holds strokes but no model to use. {study.notes[0]}")
    return engine.PhaseStudy(PhaseWork(model=model))


print_report = deferred("sparsegui.gui.pdf:write_pdf")
