"""Fuse two or more images of one scene into one."""

import argparse
from pathlib import Path

from sparsegui import engine
from sparsegui.cli.common import (
    Output,
    add_output,
    add_settings,
    check_exports,
    dictionary_from,
    settings_from,
)
from sparsegui.files.images.formats import WRITERS, writer_for
from sparsegui.progress import Progress
from sparsegui.version import __version__
from sparsegui.workflows.inputs import list_inputs
from sparsegui.workflows.settings import ExportSettings, FileFusionSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "images", nargs="+", type=Path, metavar="IMAGE", help="files, multi-page TIFFs or folders"
    )
    add_output(parser, f"the result: {', '.join(WRITERS)}")
    add_choices(parser)
    parser.add_argument(
        "--depth-map", type=Path, metavar="FILE", help="also save which frame is sharp where"
    )
    parser.add_argument(
        "--point",
        nargs=4,
        type=float,
        action="append",
        default=[],
        metavar=("XA", "YA", "XB", "YB"),
        help="one spot in the first and the second image; give two or more to align by them",
    )


def add_choices(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, FileFusionSettings)
    add_settings(parser, ExportSettings)
    parser.add_argument("--dictionary", type=Path, help="8×8 atoms to use for the bundled ones")


def run(options: argparse.Namespace, progress: Progress) -> Output:
    settings = settings_from(options, FileFusionSettings)
    outputs = [options.output, *filter(None, [options.depth_map])]
    for path in outputs:
        writer_for(path)
    frames = list_inputs(options.images)
    check_exports(options, outputs, [frame.path for frame in frames])
    files = engine.FusionFiles(frames)
    points = [((xa, ya), (xb, yb)) for xa, ya, xb, yb in options.point]
    request = engine.FusionRequest(settings, points, dictionary_from(options))
    result, provenance = files.fuse(request, progress), request.provenance(files.hashed)
    notes = files.save_depth(result, options.depth_map, provenance) if options.depth_map else []
    export = settings_from(options, ExportSettings)
    notes = [*result.notes, *files.save(result, options.output, provenance, export), *notes]
    record = {
        "output": str(options.output),
        "sources": files.names,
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
    return Output(str(options.output), record, notes)
