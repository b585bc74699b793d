"""The `digits` commands."""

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
    together,
)
from sparsegui.errors import InputError
from sparsegui.files.images.reader import frame_record
from sparsegui.files.tables import save_table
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
