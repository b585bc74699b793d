"""The `digits` commands."""

from dataclasses import asdict
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.digits.model import DigitModel
from sparsegui.analysis.digits.page.region import Region
from sparsegui.analysis.digits.settings import REJECTION_STEP, DigitSettings, PageSettings
from sparsegui.cli.commands import (
    Call,
    Output,
    argument,
    box,
    command,
    exports,
    flags,
    images,
    output,
    switch,
    together,
)
from sparsegui.errors import InputError
from sparsegui.files.images.reader import frame_record
from sparsegui.files.tables import save_table
from sparsegui.names import counted
from sparsegui.progress import span
from sparsegui.saved import kinds
from sparsegui.saved.kinds import bundled_digit_model
from sparsegui.tables import Table
from sparsegui.workflows.digits.exports import (
    reading_provenance,
    reading_table,
    reading_text,
    save_text,
)

MODEL = argument("--model", None, "a digit model. Default: the bundled one.")
EXAMPLES = argument(
    "examples",
    "EXAMPLES",
    "a folder with sub-folders 0 to 9, or IDX files of pictures and of labels",
    nargs="+",
)
CHOICES = together(MODEL, box("--region", "read only this part of each image"), flags(PageSettings))


def choices(call: Call) -> tuple[DigitModel, PageSettings, Region | None]:
    settings, region = call.settings(PageSettings), call.box("region")
    return _model(call.model), settings, Region(region) if region else None


@command(
    "digits read",
    images(),
    CHOICES,
    exports(csv="save a table with a row a digit", text="save the lines as text"),
)
def read(call: Call) -> Output:
    """Read the handwritten digits on photos and scans."""
    chosen, (frames, problems) = choices(call), call.frames()
    call.check(call.csv, call.text, sources=frames)
    readings = engine.results_of(
        frames, lambda at, part: engine.read_frame(at, *chosen, part), call.progress, problems
    )
    provenance = reading_provenance([each.source for each in readings.values()], *chosen)
    if call.csv:
        save_table(reading_table(readings), call.csv, provenance)
    if call.text:
        save_text(call.text, readings, provenance)
    record, notes = [], []
    for frame, reading in readings.items():
        digits = [
            {"line": line + 1, "digit": int(each.text), "box": each.box}
            | {"doubt": each.doubt, "flagged": each.flagged}
            for (line, _), each in reading.symbols()
            if each.glyph is not None
        ]
        record.append(frame_record(frame) | {"lines": reading.text(), "digits": digits})
        if reading.open or not reading.lines:
            notes.append(f"{frame.name}: {reading.summary()}")
    return Output(reading_text(readings), record, notes, problems)


@command(
    "digits table",
    images(),
    argument("-o --output", "OUT", "save the tables in their own shape: a .xlsx or .csv file"),
    switch("--overwrite", "replace OUT if it exists"),
)
def table(call: Call) -> Output:
    """Read tables of handwritten numbers on photos and scans."""
    frames, problems = call.frames()
    if call.output and call.output.suffix.lower() not in (".xlsx", ".csv"):
        raise InputError(f"{call.output}: the output must be a .xlsx or a .csv file.")
    call.check(call.output, sources=frames)
    pages = engine.results_of(frames, engine.tables_in, call.progress, problems)
    if call.output:
        engine.save_tables(pages, call.output)
    records, texts, notes = [], [], []
    for frame, grids in pages.items():
        for grid in grids:
            rows = [[asdict(at) | {"flagged": at.flagged} for at in row] for row in grid.rows]
            records.append(frame_record(frame) | {"rows": rows})
            lines = (
                "\t".join(f"{at.text}?" if at.flagged else at.text for at in row)
                for row in grid.rows
            )
            texts.append("\n".join([f"{frame.name}:", *lines] if len(pages) > 1 else lines))
        if not grids:
            notes.append(f"{frame.name}: no numbers were found.")
        elif flagged := sum(each.flagged for each in grids):
            notes.append(f"{frame.name}: {counted(flagged, 'cell')} to check.")
    return Output("\n\n".join(texts), records, notes, problems)


@command(
    "digits train",
    EXAMPLES,
    output("the model: a .sgmodel file"),
    argument("--add-to", "MODEL", "keep this model's examples too; `bundled` names ours", type=str),
    argument("--each", "N", "use only the first N of each digit", type=int),
)
def train(call: Call) -> Output:
    """Make a digit model from labelled pictures."""
    call.check_model_output()
    if call.each is not None and call.each < 1:
        raise InputError("--each must be 1 or more.")
    base = call.add_to and _model(None if call.add_to == "bundled" else Path(call.add_to))
    examples = engine.read_examples(call.examples, call.progress)
    model = (examples.first_of_each(call.each) if call.each else examples).model(base)
    kinds.DIGIT_MODEL.save(call.output, model)
    notes = [*examples.notes, model.summary()]
    return call.saved(notes, examples=model.counts.tolist(), notes=notes)


@command("digits evaluate", EXAMPLES, MODEL, flags(DigitSettings))
def evaluate(call: Call) -> Output:
    """Test a digit model on labelled pictures."""
    method, model = call.settings(DigitSettings).method, _model(call.model)
    examples = engine.read_examples(call.examples, span(call.progress, 0, 0.3))
    found = engine.evaluate_digits(examples, model, method, span(call.progress, 0.3, 1))
    curve = enumerate(found.rejection_curve().tolist())
    record = {
        "digits": len(found.truths),
        "accuracy": found.confusion.accuracy,
        "flagged": float(found.answers.flagged.mean()),
        "unflagged_error": found.unflagged_error,
        "confusion": found.confusion.counts.tolist(),
        "percent_rejected_and_wrong": [[at * REJECTION_STEP, wrong] for at, wrong in curve],
    }
    return Output(f"{found}\n{Table(*found.confusion.listing())}", record, examples.notes)


def _model(path: Path | None) -> DigitModel:
    return kinds.DIGIT_MODEL.load(path) if path else bundled_digit_model()
