"""What the `batch` commands share: folders, the plan, the run and its report."""

import argparse
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sparsegui.cli.common import Report, add_settings, settings_from
from sparsegui.progress import Progress
from sparsegui.workflows.batch.items import Outcome, tally
from sparsegui.workflows.batch.settings import SUMMARY, BatchSettings

if TYPE_CHECKING:
    from sparsegui.workflows.batch.recipes import Recipe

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
    recipe: "Recipe",
    options: argparse.Namespace,
    progress: Progress,
) -> Report:
    settings = settings_from(options, BatchSettings)
    from sparsegui.workflows.batch.planning import plan
    from sparsegui.workflows.batch.running import run_batch

    items = plan(recipe.job, folders, progress)
    outcomes = [Outcome.before(item) for item in items]
    lines = [f"{item.name}\t{item.inputs}" for item in items if not item.problem]
    if options.dry_run:
        return _report("\n".join(lines), outcomes, options.output)
    more = [f"and {len(lines) - SHOWN_FIRST} more"] * (len(lines) > SHOWN_FIRST)

    def announce(fraction: float, message: str) -> None:
        """Only once the run has begun, so that a refusal stays one line."""
        if lines:
            print(*lines[:SHOWN_FIRST], *more, sep="\n", file=sys.stderr)
            lines.clear()
        progress(fraction, message)

    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        for number, outcome in run_batch(
            recipe, items, options.output, settings, options.scheduler, announce
        ):
            outcomes[number] = outcome
    finally:
        signal.signal(signal.SIGTERM, earlier)
    return _report(f"{tally(outcomes)} See {options.output / SUMMARY}.", outcomes, options.output)


def _report(text: str, outcomes: Sequence[Outcome], folder: Path) -> Report:
    record = [
        {
            "name": each.item.name,
            "files": list(map(str, each.item.paths)),
            "status": each.status,
            "output": str(folder / each.output) if each.output else None,
            "results": each.cells,
            "note": each.note,
        }
        for each in outcomes
    ]
    return Report(text, record, failures=[e.note for e in outcomes if e.status == "failed"])
