"""The `metal` commands."""

from __future__ import annotations

from sparsegui import engine
from sparsegui.analysis.metallography.mapping.painting import Painting
from sparsegui.analysis.metallography.mapping.work import PhaseWork
from sparsegui.analysis.metallography.questions import QUESTIONS
from sparsegui.analysis.metallography.recognition.library import Library
from sparsegui.analysis.metallography.settings import (
    MapSettings,
    RecognitionSettings,
)
from sparsegui.cli.commands import (
    Call,
    Output,
    argument,
    command,
    exports,
    flags,
    output,
)
from sparsegui.cli.measuring import command_for
from sparsegui.cli.micrographs import (
    ADJUSTMENT,
    FIELDS,
    PHASE_MODEL,
    adjustment_of,
    fields_of,
    open_study,
    print_report,
)
from sparsegui.errors import InputError, require_some
from sparsegui.files.folders import images_in
from sparsegui.files.images.reader import frame_record
from sparsegui.files.outputs import make_folder
from sparsegui.progress import span
from sparsegui.saved import kinds
from sparsegui.saved.kinds import starter_library
from sparsegui.tables import Table
from sparsegui.workflows.inputs import list_readable
from sparsegui.workflows.metal.fields import Field, label_paths

LIBRARY = argument("--model", None, "a library. Default: the UHCS starter library.")


@command(
    "metal train",
    argument("folder", "FOLDER", "has a sub-folder a class"),
    output("the library: a .sgmodel file"),
    argument("--specimens", "TABLE", "a CSV with the columns file and specimen"),
    ADJUSTMENT,
)
def train(call: Call) -> Output:
    """Build a reference library from one folder of micrographs a class."""
    call.check_model_output()
    adjustment = adjustment_of(call)
    library, notes = engine.library_from(call.folder, call.progress, lambda _: adjustment)
    try:
        engine.classes_in_use(library)
    except InputError as error:
        raise InputError(" ".join([f"{call.folder}: {error}", *notes[:1]])) from None
    if call.specimens:
        library, note = engine.with_specimens(library, call.specimens)
        notes.append(note)
    kinds.LIBRARY.save(call.output, library)
    classes = {label: len(library.of_class(label)) for label in library.classes}
    specimens = len({each.specimen for each in library.references} - {""})
    return call.saved(notes, classes=classes, specimens=specimens, notes=notes)


@command("metal validate", LIBRARY, flags(RecognitionSettings))
def validate(call: Call) -> Output:
    """Test a reference library on its own images, held out in turn."""
    method = call.settings(RecognitionSettings).method
    found = engine.validated(open_library(call), method, call.progress)
    matrix = found.confusion
    record = {"accuracy": matrix.accuracy, "method": matrix.method, "classes": matrix.classes}
    record |= {"confusion": matrix.counts.tolist(), "untested": found.untested}
    return Output(f"{found}\n{Table(*matrix.listing())}", record)


@command(
    "metal classify",
    FIELDS,
    LIBRARY,
    flags(RecognitionSettings),
    exports(csv="save the answers as a table", report="save a PDF report"),
)
def classify(call: Call) -> Output:
    """Name the microstructure in each micrograph."""
    settings, (fields, problems) = call.settings(RecognitionSettings), fields_of(call)
    call.check(call.csv, call.report, sources=[each.frame for each in fields])
    exporting = {"table": call.csv, "report": call.report}, print_report, call.progress, problems
    answers = engine.export_answers(fields, library := open_library(call), settings, *exporting)
    record = [
        frame_record(field.frame)
        | {
            "label": found.label,
            "verdict": found.verdict,
            "answer": str(found),
            "used": found.used,
            "margin": found.decision.margin,
            "residuals": found.residuals,
            "nearest": [{"name": each.name, "class": each.label} for each, _ in found.nearest],
        }
        for field, found in answers.items()
    ]
    text = "\n".join(f"{field.name}\t{each}" for field, each in answers.items())
    return Output(text, record, engine.library_notes(library, settings), problems)


@command(
    "metal train-map",
    argument("folder", "IMAGES", "a folder of micrographs"),
    argument("labels", "LABELS", "a folder of label images with the same stems"),
    output("the model: a .sgmodel file"),
    argument(
        "--unlabelled", "VALUE", "a grey value or #rrggbb colour that is no phase", type=str.lower
    ),
    flags(MapSettings),
)
def train_map(call: Call) -> Output:
    """Learn a phase model from micrographs and their label images."""
    settings, progress = call.settings(MapSettings), call.progress
    call.check_model_output()
    frames, problems = list_readable([call.folder], progress)
    require_some(frames, problems)
    labels = images_in(call.labels) if call.labels.is_dir() else [call.labels]
    pairs, notes = engine.pair_labels([Field(frame) for frame in frames], labels)
    if not pairs:
        raise InputError(f"{call.labels}: no file here is named after one in {call.folder}.")
    painting = engine.with_labels(Painting(), pairs, span(progress, 0, 0.1), call.unlabelled)
    study = engine.PhaseStudy(PhaseWork(painting, settings))
    study.model(span(progress, 0.1, 0.6))
    model = study.validated_model(span(progress, 0.6, 1))
    notes = [*(f"Left out {each}" for each in problems), *notes, *study.save(call.output)]
    if len(pairs) < len(frames):
        notes.append(f"{len(frames) - len(pairs)} of the images have no labels.")
    notes += filter(None, [f"It maps by {model.used}.", engine.validation_text(model)])
    tested = model.validation
    scores = {"accuracy": tested and tested.accuracy, "mean_iou": tested and tested.mean_overlap}
    return call.saved(
        notes, phases=model.names, images=len(pairs), **scores, used=model.used, notes=notes
    )


@command(
    "metal map", FIELDS, PHASE_MODEL, output("a .png for one image, or a folder for any number")
)
def map_phases(call: Call) -> Output:
    """Map the phases of micrographs, as label images."""
    (fields, problems), study, place = fields_of(call), open_study(call), call.output
    if (single := place.suffix.lower() == ".png") and len(fields) > 1:
        raise InputError(f"{place}: for {len(fields)} images, the output must be a folder.")
    if not single and not place.is_dir():
        if place.suffix[1:].isalpha():
            raise InputError(f"{place}: the output must be a .png or a folder.")
        call.check(place)
        make_folder(place)
    paths = {fields[0]: place} if single else label_paths(fields, place)
    call.check(*paths.values(), sources=[each.frame for each in fields])
    saved = engine.export_maps(study, paths, call.progress, problems)
    names, records = study.model().names, []
    for field in saved:
        found = {
            "fractions": engine.phase_fractions(study.mapped(field).labels, names),
            "unlike": study.mapped(field).unlike,
            "used": study.model().used,
        }
        records.append(frame_record(field.frame) | {"output": str(paths[field])} | found)
    return Output("\n".join(str(paths[at]) for at in saved), records, study.doubts(saved), problems)


@command("metal info", FIELDS)
def info(call: Call) -> Output:
    """Show each micrograph's pixel size, scale bar, and the part without its data bar."""
    (fields, problems), records, lines = fields_of(call), [], []
    for field, found in engine.each_of(fields, lambda at, _: at.load(), call.progress, problems):
        size = found.pixel_size and found.pixel_size[0]
        bar, boxes = found.annotations.bar, found.annotations.boxes
        drawn = {"scale_bar_px": bar and bar.length, "annotations": boxes}
        records.append(
            frame_record(field.frame) | {"pixel_size_um": size, "crop": found.crop} | drawn
        )
        scale = f"{size:.4g} µm a pixel" if size else "pixel size unknown"
        scale += f", scale bar of {bar.length:.1f} pixels" if bar else ""
        lines.append(f"{field.name}\t{scale}\t{found.crop[2]}×{found.crop[3]} used")
    require_some(records, problems)
    return Output("\n".join(lines), records, failures=problems)


def open_library(call: Call) -> Library:
    return kinds.LIBRARY.load(call.model, call.progress) if call.model else starter_library()


grains, fractions, phases, particles, graphite, layer = map(command_for, QUESTIONS.values())
