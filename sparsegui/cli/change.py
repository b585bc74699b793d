"""The `change` commands."""

from __future__ import annotations

from collections import deque
from dataclasses import asdict

from sparsegui import engine
from sparsegui.analysis.change.settings import (
    ChangeSettings,
    CompareSettings,
    EstimateSettings,
    SweepSettings,
)
from sparsegui.cli.commands import (
    Call,
    Output,
    argument,
    command,
    exports,
    flags,
    output,
    picks,
    switch,
    together,
)
from sparsegui.files.tables import save_table
from sparsegui.progress import Progress, span

FRAMES = together(
    argument("footage", "FRAME", "files, a folder, a stack or a video", nargs="+"), picks
)


@command(
    "change compare",
    argument("a", "A", "the earlier picture, or the good part; regions are on its grid"),
    argument("b", "B", "the later picture, or the part to check"),
    picks,
    argument("-o --output", "FOLDER", "save the table, the marked pictures, a mask and B aligned"),
    switch("--overwrite", "replace files that exist"),
    flags(CompareSettings),
)
def compare(call: Call) -> Output:
    """List the regions that changed between two pictures."""
    settings, guard = call.settings(CompareSettings), call.guard([call.a, call.b])
    if call.output:
        guard.check(*engine.comparison_outputs(call.output))
    progress = span(call.progress, 0, 0.8 if call.output else 1)
    compared = engine.compare_files(call.a, call.b, settings, progress, call.picks)
    if call.output:
        engine.export_comparison(compared, call.output, guard, span(call.progress, 0.8, 1))
    result = compared.result
    record = {
        "regions": [*map(asdict, result.regions)],
        "compared_px": int(result.compared.sum()),
        "transform": result.transform.tolist(),
        "doubt": result.doubt or None,
        "notes": result.notes,
        "settings": compared.settings.record(),
        "output": call.output and str(call.output),
    }
    notes = [compared.summary(), *filter(None, [result.doubt]), *result.notes]
    return Output(compared.table(), record, notes)


@command(
    "change simulate",
    FRAMES,
    output("a folder for the differences, masks, table and matrix"),
    flags(ChangeSettings),
)
def simulate(call: Call) -> Output:
    """Estimate the differences between frames as a compressive camera would."""
    settings, start = call.settings(ChangeSettings), span(call.progress, 0, 0.1)
    run = engine.simulated_run(engine.Footage(call.footage, start, call.picks), settings, start)
    return _exported(run, call, span(call.progress, 0.1, 1))


@command(
    "change sweep",
    FRAMES,
    flags(SweepSettings),
    flags(ChangeSettings),
    exports(csv="save the table"),
)
def sweep(call: Call) -> Output:
    """Tabulate the error against measurements or noise."""
    settings, choice = call.settings(ChangeSettings), call.settings(SweepSettings)
    footage = engine.Footage(call.footage, call.progress, call.picks)
    call.check(call.csv, sources=footage.files)
    (found,) = deque(engine.sweep_footage(footage, settings, choice, call.progress), 1)
    table = engine.sweep_table(found, choice)
    if call.csv:
        save_table(table, call.csv, engine.sweep_provenance(footage, settings, choice))
    return Output(table, table.records())


@command(
    "change estimate",
    argument("measured", "MEASUREMENTS", "a .npy of frames × rows × columns × M"),
    argument("--matrix", None, "the .npy that they were taken with", required=True),
    argument("--reference", None, "a whole frame from just before the first"),
    output("a folder for the differences, masks and table"),
    flags(EstimateSettings),
)
def estimate(call: Call) -> Output:
    """Estimate differences from measurements that a device recorded."""
    settings = call.settings(EstimateSettings)
    run = engine.recorded_run(call.measured, call.matrix, call.reference, settings)
    return _exported(run, call, call.progress)


def _exported(run: engine.ChangeRun, call: Call, progress: Progress) -> Output:
    figures = engine.export_run(run, call.output, call.guard(run.files), progress)
    overall = run.overall(figures)
    return call.saved(
        [run.about, engine.error_summary(*overall)] if overall else [run.about],
        rmse=overall and overall[0],
        rmse_no_change=overall and overall[1],
        differences=run.table(figures).records(),
        settings=run.provenance(0)["settings"],
    )
