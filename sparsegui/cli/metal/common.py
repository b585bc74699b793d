"""What the `metal` commands share: their images, their models and their optional outputs."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sparsegui.cli.common import check_paths
from sparsegui.errors import InputError
from sparsegui.files import MODEL_SUFFIX
from sparsegui.metallography.adjustment import Adjustment
from sparsegui.metallography.lengths import microns_in
from sparsegui.progress import Progress
from sparsegui.workflows.metal.fields import (
    Field,
    require_some,
)

if TYPE_CHECKING:
    from sparsegui.files.report import Report
    from sparsegui.metallography.recognition.library import Library
    from sparsegui.workflows.metal.study import Study


def add_images(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("images", nargs="+", type=Path, metavar="IMAGE", help="files or folders")
    parser.add_argument(
        "--crop",
        nargs=4,
        type=int,
        metavar=("LEFT", "TOP", "WIDTH", "HEIGHT"),
        help="the part to use. Default: all but the data bar.",
    )
    parser.add_argument(
        "--pixel-size",
        metavar="LENGTH",
        help="in µm, or with a unit. Default: from each file's tags.",
    )


def fields_from(options: argparse.Namespace, progress: Progress) -> "tuple[list[Field], list[str]]":
    """Also returns a sentence for each file that could not be opened."""
    from sparsegui.workflows.metal.listing import list_micrographs

    if options.crop and min(options.crop) < 0:
        raise InputError("--crop takes no negative numbers.")
    adjustment = Adjustment(
        options.crop and tuple(options.crop),
        microns_in(options.pixel_size) if options.pixel_size else None,
    )
    frames, problems = list_micrographs(options.images, progress)
    require_some(frames, problems)
    fields = [Field(frame, adjustment) for frame in frames]
    return list({each.key: each for each in fields}.values()), problems


def source_of(field: "Field") -> dict[str, Any]:
    paged = field.frame.frames_in_file > 1
    return {"file": str(field.frame.path)} | ({"page": field.frame.pages[0] + 1} if paged else {})


def add_exports(parser: argparse.ArgumentParser, **helps: str) -> None:
    for name, help in helps.items():
        parser.add_argument(f"--{name}", type=Path, metavar="FILE", help=help)
    parser.add_argument("--overwrite", action="store_true", help="replace files that exist")


def check_exports(
    options: argparse.Namespace, outputs: Sequence[Path | None], fields: "Sequence[Field]"
) -> None:
    from sparsegui.workflows.inputs import protect_sources

    paths = [path for path in outputs if path]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("Two of the outputs have the same name.")
    for path in paths:
        protect_sources(path, [field.frame.path for field in fields])
        if options.model and path.resolve() == options.model.resolve():
            raise InputError(f"{path}: this is the model; choose another name.")
    check_paths(paths, options.overwrite)


def check_model_output(options: argparse.Namespace) -> None:
    if options.output.suffix.lower() != MODEL_SUFFIX:
        raise InputError(f"{options.output}: the name must end in {MODEL_SUFFIX}.")
    check_paths([options.output], options.overwrite)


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
