"""What the `metal` commands share: their images, their models and their optional outputs."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from sparsegui.cli.common import add_box, box_from
from sparsegui.errors import InputError
from sparsegui.metallography.adjustment import Adjustment
from sparsegui.metallography.lengths import microns_in
from sparsegui.progress import Progress
from sparsegui.workflows.batches import require_some
from sparsegui.workflows.metal.fields import Field

if TYPE_CHECKING:
    from sparsegui.files.report import Report
    from sparsegui.metallography.recognition.library import Library
    from sparsegui.workflows.metal.study import Study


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


def fields_from(options: argparse.Namespace, progress: Progress) -> "tuple[list[Field], list[str]]":
    """Also returns a sentence for each file that could not be opened."""
    from sparsegui.workflows.metal.listing import list_micrographs

    adjustment = adjustment_from(options)
    frames, problems = list_micrographs(options.images, progress)
    require_some(frames, problems)
    fields = [Field(frame, adjustment) for frame in frames]
    return list({each.key: each for each in fields}.values()), problems


def open_library(path: Path | None) -> "Library":
    from sparsegui.metallography.saving import load_library
    from sparsegui.workflows.metal.libraries import starter_library

    return load_library(path) if path else starter_library()


def open_study(path: Path) -> "Study":
    """The model alone, so that a map does not depend on where its image lies."""
    from sparsegui.metallography.mapping.painting import Painting
    from sparsegui.metallography.saving import load_phases
    from sparsegui.workflows.metal.study import Study

    work = load_phases(path)
    if work.model is None:
        raise InputError(f"{path}: it holds strokes but no model; paint two phases in the window.")
    return Study(replace(work, painting=Painting()))


def print_report(path: Path, report: "Report") -> None:
    from sparsegui.gui.pdf import write_pdf

    write_pdf(path, report)
