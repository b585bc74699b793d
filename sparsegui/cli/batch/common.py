"""What the `batch` commands share: folders, the plan, the run and its report."""

import argparse
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from sparsegui import engine
from sparsegui.cli.common import Output, add_settings, say, settings_from
from sparsegui.progress import Progress
from sparsegui.workflows.batch.items import Outcome, tally
from sparsegui.workflows.batch.jobs import JOBS
from sparsegui.workflows.batch.recipes import Recipe
from sparsegui.workflows.batch.settings import SUMMARY, BatchSettings

SHOWN_FIRST = 10


def add_folders(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="OUT", help="the folder for the results"
    )
    parser.add_argument("--dry-run", action="store_true", help="list the items, and do nothing")
    parser.add_argument(
        "--scheduler", default="", metavar="ADDRESS", help="run on this Dask cluster"
    )
    add_settings(parser, BatchSettings, "running the batch")


def run_on(
    folders: Sequence[Path],
    recipe: Recipe,
    options: argparse.Namespace,
    progress: Progress,
) -> Output:
    settings = settings_from(options, BatchSettings)
    items = JOBS[recipe.job].plan(folders, progress)
    outcomes = [Outcome.before(item) for item in items]
    lines = [f"{item.name}\t{item.inputs}" for item in items if not item.problem]
    if options.dry_run:
        return _report("\n".join(lines), outcomes, options.output)
    if len(lines) > SHOWN_FIRST:
        lines[SHOWN_FIRST:] = [f"and {len(lines) - SHOWN_FIRST} more"]

    def announce(fraction: float, message: str) -> None:
        """Only once the run has begun, so that a refusal stays one line."""
        if lines:
            say("\n".join(lines), sys.stderr)
            lines.clear()
        progress(fraction, message)

    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        for number, outcome in engine.run_batch(
            recipe, items, options.output, settings, options.scheduler, announce
        ):
            outcomes[number] = outcome
    finally:
        signal.signal(signal.SIGTERM, earlier)
    return _report(f"{tally(outcomes)} See {options.output / SUMMARY}.", outcomes, options.output)


def _report(text: str, outcomes: Sequence[Outcome], folder: Path) -> Output:
    record = [
        {
            "name": each.item.name,
            "files": list(map(str, each.item.paths)),
            "status": each.status,
            "output": str(folder / each.output) if each.output else None,
            "results": {column.key: cell for column, cell in each.cells.items()},
            "note": each.note,
        }
        for each in outcomes
    ]
    return Output(text, record, failures=[e.note for e in outcomes if e.status == "failed"])
