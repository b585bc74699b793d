"""The `batch` commands."""

import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.metallography.questions import OFFERED, QUESTIONS, Question
from sparsegui.analysis.metallography.settings import MeasureSettings, RecognitionSettings
from sparsegui.cli import denoise, digits, fuse, metal
from sparsegui.cli.commands import Call, Command, Output, argument, command, flags, switch, together
from sparsegui.cli.measuring import PHASE, choices_for, inquiry_of
from sparsegui.cli.micrographs import ADJUSTMENT, adjustment_of
from sparsegui.cli.terminal import say
from sparsegui.errors import InputError
from sparsegui.saved import kinds
from sparsegui.saved.container import kind_of
from sparsegui.workflows.batch.items import Outcome, tally
from sparsegui.workflows.batch.jobs import JOBS, SUMMARY, BatchSettings
from sparsegui.workflows.batch.recipes import Recipe
from sparsegui.workflows.batch.splitting import SplitSettings
from sparsegui.workflows.settings import ExportSettings, FileFusionSettings

SHOWN_FIRST = 10
FOLDERS = together(
    argument("folder", "FOLDER"),
    argument("-o --output", "OUT", "the folder for the results", required=True),
    switch("--dry-run", "list the items, and do nothing"),
    argument("--scheduler", "ADDRESS", "run on this Dask cluster", type=str, default=""),
    flags(BatchSettings, "running the batch"),
)
METAL_MODEL = "a library to recognise with, or a phase model to map and measure with."


@command(
    "batch fuse",
    FOLDERS,
    argument("second", "SECOND", "a folder of each image's partner", nargs="?"),
    flags(SplitSettings),
    lambda parser: parser.set_defaults(every=None),  # to tell whether it was given
    fuse.CHOICES,
)
def fuse_each(call: Call) -> Output:
    """Fuse every pair and stack in a folder, or the pairs across two."""
    settings, export = call.settings(FileFusionSettings), call.settings(ExportSettings)
    dictionary = call.dictionary and engine.open_dictionary(call.dictionary)
    recipe = engine.FuseRecipe(settings, dictionary, export)
    return _run(call, recipe, *filter(None, [call.second]), split=_split(call))


@command("batch denoise", FOLDERS, denoise.CHOICES)
def denoise_each(call: Call) -> Output:
    """Remove the noise from every image in a folder."""
    settings, export = denoise.chosen_settings(call), call.settings(ExportSettings)
    dictionary = call.dictionary and engine.open_dictionary(call.dictionary)
    return _run(call, engine.DenoiseRecipe(settings, dictionary, export))


@command(
    "batch metal",
    FOLDERS,
    argument("--model", None, f"{METAL_MODEL} Default: the UHCS starter library."),
    ADJUSTMENT,
    flags(RecognitionSettings),
    PHASE,
    flags(MeasureSettings),
)
def analyse_each(call: Call) -> Output:
    """Recognise, or map and measure, every micrograph in a folder."""
    if call.model and kind_of(call.model) == kinds.PHASE_MODEL.name:
        return _measure(call, QUESTIONS["phases"])
    library, settings = metal.open_library(call), call.settings(RecognitionSettings)
    adjustments = engine.Adjustments(adjustment_of(call))
    return _run(call, engine.RecogniseRecipe(library, settings, adjustments))


def _measuring(question: Question) -> Command:
    def run(call: Call) -> Output:
        return _measure(call, question)

    run.__doc__ = f"{question.job} in every micrograph in a folder."
    return Command(f"batch {question.command}", [FOLDERS, ADJUSTMENT, choices_for(question)], run)


grains, fractions, particles, graphite, layer = map(_measuring, OFFERED)


def _measure(call: Call, question: Question) -> Output:
    inquiry, adjustments = inquiry_of(call, question), engine.Adjustments(adjustment_of(call))
    work = inquiry.study.work if inquiry.study else None
    return _run(
        call, engine.MeasureRecipe(question, inquiry.settings, adjustments, work, inquiry.phase)
    )


@command("batch digits", FOLDERS, digits.CHOICES)
def read_each(call: Call) -> Output:
    """Read the digits on every page in a folder."""
    return _run(call, engine.DigitsRecipe(digits.choices(call)))


@command("batch tables", FOLDERS, digits.CHOICES)
def tabulate_each(call: Call) -> Output:
    """Read every page in a folder into a workbook of its own."""
    return _run(call, engine.TablesRecipe(digits.choices(call)))


def _split(call: Call) -> SplitSettings:
    """`--gap` and `--every` each say how to split."""
    implied = {"time": call.gap is not None, "count": call.every is not None}
    ways = {call.split, *(way for way, given in implied.items() if given)} - {"auto"}
    if len(ways) > 1:
        raise InputError("Split in one way: --gap goes with --split time, --every with count.")
    if ways and call.second and ways != {"names"}:
        raise InputError("Two folders are paired by name, and cannot be split in another way.")
    every = SplitSettings.every if call.every is None else call.every
    return SplitSettings(ways.pop() if ways else "auto", call.gap, every)


def _run(call: Call, recipe: Recipe, *second: Path, split: SplitSettings | None = None) -> Output:
    settings = call.settings(BatchSettings)
    plan = JOBS[recipe.job].plan([call.folder, *second], split or SplitSettings(), call.progress)
    items, notes = plan.items, [plan.description] if plan.description else []
    notes += [f"{item.name}: {item.doubt}" for item in items if item.doubt]
    outcomes = [Outcome.before(item) for item in items]
    lines = [f"{item.name}\t{item.inputs}" for item in items if not item.problem]
    if call.dry_run:
        return _output("\n".join(lines), notes, outcomes, call.output)
    if len(lines) > SHOWN_FIRST:
        lines[SHOWN_FIRST:] = [f"and {len(lines) - SHOWN_FIRST} more"]

    def announce(fraction: float, message: str) -> None:
        """Only once the run has begun, so that a refusal stays one line."""
        if lines:
            say("\n".join(lines), sys.stderr)
            lines.clear()
        call.progress(fraction, message)

    run = engine.run_batch(recipe, plan, call.output, settings, call.scheduler, announce)
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        for number, outcome in run:
            outcomes[number] = outcome
    finally:
        run.close()
        signal.signal(signal.SIGTERM, earlier)
    return _output(f"{tally(outcomes)} See {call.output / SUMMARY}.", notes, outcomes, call.output)


def _output(text: str, notes: Sequence[str], outcomes: Sequence[Outcome], folder: Path) -> Output:
    record = [
        {
            "name": each.item.name,
            "files": list(map(str, each.item.paths)),
            "status": each.status,
            "output": str(folder / each.output) if each.output else None,
            "results": {column.key: cell for column, cell in each.cells.items()},
            "note": each.note,
            "found_by": each.item.found_by or None,
            "doubt": each.item.doubt or None,
        }
        for each in outcomes
    ]
    return Output(text, record, notes, [at.note for at in outcomes if at.status == "failed"])
