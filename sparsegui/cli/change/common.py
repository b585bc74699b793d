"""What the `change` commands share."""

from __future__ import annotations

import argparse
from pathlib import Path

from sparsegui import engine
from sparsegui.cli.common import Output, guard_for
from sparsegui.progress import Progress


def add_frames(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "frames",
        nargs="+",
        type=Path,
        metavar="FRAME",
        help="files, a folder, a TIFF stack or a video",
    )


def exported(run: engine.ChangeRun, options: argparse.Namespace, progress: Progress) -> Output:
    figures = engine.export_run(run, options.output, guard_for(options, run.files), progress)
    overall = run.overall(figures)
    record = {
        "output": str(options.output),
        "rmse": overall and overall[0],
        "rmse_no_change": overall and overall[1],
        "differences": run.table(figures).records(),
        "settings": run.provenance(0)["settings"],
    }
    return Output(
        str(options.output),
        record,
        [run.about, *([engine.error_summary(*overall)] if overall else [])],
    )
