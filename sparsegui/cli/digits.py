"""The `digits` commands."""

from collections.abc import Iterable
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.digits.model import DigitModel
from sparsegui.analysis.digits.page.region import Region
from sparsegui.analysis.digits.settings import REJECTION_STEP, DigitSettings, PageSettings
from sparsegui.analysis.digits.table.grid import Cell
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
from sparsegui.files.provenance import Provenance
from sparsegui.progress import span
from sparsegui.saved import kinds
from sparsegui.saved.kinds import bundled_digit_model
from sparsegui.tables import Table
from sparsegui.workflows.digits.choices import PageChoices, open_template
from sparsegui.workflows.digits.exports import (
    Readings,
    fields_of,
    reading_text,
    save_digits,
    save_tables,
    save_text,
    sheets_of,
)

MODEL = argument("--model", None, "a digit model. Default: the bundled one.")
EXAMPLES = argument(
    "examples",
    "EXAMPLES",
    "a folder with sub-folders 0 to 9, or IDX files of pictures and of labels",
    nargs="+",
)
CHOICES = together(
    MODEL,
    box("--region", "read only this part of each image"),
    argument("--template", "T", "read the fields of this form's template, made in the Digits tab"),
    flags(PageSettings),
)


def choices(call: Call) -> PageChoices:
    region = call.box("region")
    if region and call.template:
        raise InputError("A template says what to read, so --region does not go with it.")
    template = call.template and open_template(call.template)
    model = call.model and kinds.DIGIT_MODEL.load(call.model)
    return PageChoices(model, call.settings(PageSettings), region and Region(region), template)


def _read(call: Call, *outputs: Path | None) -> tuple[Readings, Provenance, list[str], list[str]]:
    """With a note on each page that has doubts or nothing, and on each that failed."""
    chosen, (frames, problems) = choices(call), call.frames()
    call.check(*outputs, sources=frames)
    readings = engine.results_of(
        frames, lambda at, part: engine.read_frame(at, chosen, part), call.progress, problems
    )
    notes = [
        f"{at.name}: {it.summary()}" for at, it in readings.items() if it.open or not it.text()
    ]
    return readings, chosen.provenance(each.source for each in readings.values()), notes, problems


@command(
    "digits read",
    images(),
    CHOICES,
    exports(csv="save a table with a row a digit", text="save the lines as text"),
)
def read(call: Call) -> Output:
    """Read the handwritten digits on photos and scans."""
    readings, provenance, notes, problems = _read(call, call.csv, call.text)
    if call.csv:
        save_digits(call.csv, readings, provenance)
    if call.text:
        save_text(call.text, readings, provenance)
    record = []
    for frame, reading in readings.items():
        digits = [
            {"line": line, "digit": int(figure), "box": each.box}
            | {"doubt": each.doubt, "flagged": each.flagged}
            for line, cells in enumerate(reading.lines(), 1)
            for cell in cells
            for each in cell.digits
            for figure in each.text
        ]
        record.append(frame_record(frame) | {"lines": reading.text(), "digits": digits})
    return Output(reading_text(readings), record, notes, problems)


@command(
    "digits table",
    images(),
    CHOICES,
    argument("-o --output", "OUT", "save the tables in their own shape: a .xlsx or .csv file"),
    switch("--overwrite", "replace OUT if it exists"),
)
def table(call: Call) -> Output:
    """Read tables and forms of handwritten numbers on photos and scans."""
    if call.output and call.output.suffix.lower() not in (".xlsx", ".csv"):
        raise InputError(f"{call.output}: the output must be a .xlsx or a .csv file.")
    readings, provenance, notes, problems = _read(call, call.output)
    if call.output:
        save_tables(call.output, readings, provenance)
    records = []
    for frame, reading in readings.items():
        if reading.form:
            fields = fields_of(reading)
            tables = [{"columns": [*fields], "rows": [_row_record(fields.values())]}]
        else:
            tables = [{"rows": [*map(_row_record, each.rows)]} for each in reading.largest_first()]
        records += [frame_record(frame) | each for each in tables]
    sheets, texts = sheets_of(readings), []
    for name, rows in sheets.items():
        lines = ["\t".join(map(str, row)) for row in rows]
        texts.append("\n".join([f"{name}:", *lines] if len(sheets) > 1 else lines))
    return Output("\n\n".join(texts), records, notes, problems)


def _row_record(cells: Iterable[Cell]) -> list[dict[str, object]]:
    return [
        {"text": at.text, "flagged": at.flagged, "doubt": at.doubt, "box": at.box} for at in cells
    ]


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
