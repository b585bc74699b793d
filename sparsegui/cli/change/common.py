"""What the `change` commands share."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from sparsegui.cli.common import Report, check_paths
from sparsegui.progress import Progress

if TYPE_CHECKING:
    from sparsegui.workflows.change.runs import Run


def add_frames(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "frames",
        nargs="+",
        type=Path,
        metavar="FRAME",
        help="files, a folder, a TIFF stack or a video",
    )


def exported(run: "Run", options: argparse.Namespace, progress: Progress) -> Report:
    from sparsegui.workflows.change.runs import export, outputs_in, verdict

    check_paths(outputs_in(options.output, run), options.overwrite)
    figures = export(run, options.output, progress)
    overall = run.overall(figures)
    record = {
        "output": str(options.output),
        "rmse": overall and overall[0],
        "rmse_no_change": overall and overall[1],
        "differences": run.table(figures).records(),
        "settings": run.provenance(0)["settings"],
    }
    return Report(
        str(options.output), record, [run.about, *([verdict(*overall)] if overall else [])]
    )
