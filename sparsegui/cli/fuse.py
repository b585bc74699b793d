"""Fuse two or more images of one scene into one."""

import argparse
from pathlib import Path

from sparsegui.cli.common import Report, add_output, add_settings, check_output, settings_from
from sparsegui.fusion.settings import FusionSettings
from sparsegui.progress import Progress
from sparsegui.version import __version__


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "images", nargs="+", type=Path, metavar="IMAGE", help="files, multi-page TIFFs or folders"
    )
    add_output(parser, "the result: .png, .tif, .jpg, .webp, .bmp or .pgm")
    add_settings(parser, FusionSettings)
    parser.add_argument(
        "--point",
        nargs=4,
        type=float,
        action="append",
        default=[],
        metavar=("XA", "YA", "XB", "YB"),
        help="one spot in the first and the second image; give two or more to align by them",
    )


def run(options: argparse.Namespace, progress: Progress) -> Report:
    settings = settings_from(options, FusionSettings)
    # Imported here so that `--help` does not wait for numba.
    from sparsegui.files.images.writer import format_for
    from sparsegui.fusion.pipeline import fuse_sources
    from sparsegui.workflows.fusion import FusionFiles
    from sparsegui.workflows.inputs import list_inputs, protect_sources

    format_for(options.output)
    frames = list_inputs(options.images)
    protect_sources(options.output, frames)
    check_output(options)
    files = FusionFiles(frames)
    points = [((xa, ya), (xb, yb)) for xa, ya, xb, yb in options.point]
    result = fuse_sources(files.sources, settings, points, progress)
    notes = [*result.notes, *files.save(result, options.output)]
    record = {
        "output": str(options.output),
        "sources": files.sources.names,
        "mode": result.mode,
        "method": settings.method,
        "width": result.image.shape[1],
        "height": result.image.shape[0],
        "reference": result.reference,
        "origin": result.origin,
        "notes": notes,
        "settings": settings.record(),
        "version": __version__,
    }
    return Report(str(options.output), record, notes)
