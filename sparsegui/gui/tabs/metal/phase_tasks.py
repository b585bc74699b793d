"""The work of the Map and Measure steps. Runs, and is first imported, off the GUI thread."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sparsegui.arrays import Array, Colour
from sparsegui.features.colours import class_colours
from sparsegui.files.images import MOST_LABELS
from sparsegui.files.tables import Table
from sparsegui.gui.pdf import write_pdf
from sparsegui.gui.picture import overlay_of, veil_of
from sparsegui.gui.widgets.image_view import MARK
from sparsegui.gui.widgets.picture_item import Picture
from sparsegui.metallography.mapping.model import PhaseModel
from sparsegui.metallography.mapping.painting import Layer, Painting
from sparsegui.metallography.mapping.training import TooFewPhases
from sparsegui.metallography.measuring.fields import Measurement
from sparsegui.metallography.measuring.fractions import phase_areas
from sparsegui.metallography.measuring.intercepts import Intercepts
from sparsegui.metallography.measuring.survey import Survey
from sparsegui.metallography.settings import MeasureSettings
from sparsegui.progress import Progress, span
from sparsegui.workflows.batches import each_of, require_some
from sparsegui.workflows.inputs import protect_sources
from sparsegui.workflows.metal.fields import Field, label_paths
from sparsegui.workflows.metal.labels import pair_labels, with_labels
from sparsegui.workflows.metal.reports import phase_report, validation_text
from sparsegui.workflows.metal.study import Study

MAP_ALPHA, STROKE_ALPHA = 95, 235
UPDATE_INTERVAL = 0.5  # seconds

Legend = list[tuple[str, Colour]]


@dataclass(frozen=True)
class Overlay:
    phases: Picture
    doubt: Picture
    legend: Legend


@dataclass(frozen=True)
class Lined:
    """A field's map, with the intercepts through the phase of this number."""

    phases: Picture
    legend: Legend
    phase: int
    intercepts: Intercepts


@dataclass(frozen=True)
class Figures:
    """The fields measured so far."""

    summary: Table
    by_field: Table
    histogram: Array
    bin_width: float
    unit: str
    colour: Colour
    remark: str
    problems: list[str]


def strokes_picture(layer: Layer) -> Picture:
    return overlay_of(layer.raster(), class_colours(MOST_LABELS), STROKE_ALPHA)


def follow_strokes(study: Study, field: Field, progress: Progress) -> Iterator[Overlay | str]:
    try:
        model = study.model(span(progress, 0, 0.5))
    except TooFewPhases as error:  # as it is after the first strokes, so no fault
        yield " ".join([str(error), *study.notes])
        return
    found = study.phase_map(field, span(progress, 0.5, 0.8))
    phases = overlay_of(found.labels, model.colours, MAP_ALPHA)
    yield Overlay(phases, veil_of(found.doubt, MARK), _legend(found.labels, model))
    model = study.validated_model(span(progress, 0.8, 1))
    yield " ".join([validation_text(model), *study.notes, *study.mapped(field).doubts])


def import_labels(
    painting: Painting,
    fields: list[Field],
    shown: Field | None,
    paths: Sequence[Path],
    progress: Progress,
) -> tuple[Painting, list[str]]:
    """A single file with no image's name labels the image on show."""
    pairs, notes = pair_labels(fields, paths)
    if shown and not pairs and len(paths) == 1:
        pairs, notes = (
            {shown: paths[0]},
            [f"{notes[0]} It now labels {shown.name}; Undo reverses that."],
        )
    require_some(pairs, notes)
    return with_labels(painting, pairs, progress), notes


def export_maps(study: Study, fields: list[Field], folder: Path, progress: Progress) -> list[str]:
    paths, problems = label_paths(fields, folder), list[str]()
    for path in paths.values():
        protect_sources(path, [field.frame.path for field in fields])
    study.model(progress)
    done = list(
        each_of(
            fields, lambda each, part: study.save_map(each, paths[each], part), progress, problems
        )
    )
    require_some(done, problems)
    return problems


def measure(
    study: Study,
    shown: Field,
    fields: list[Field],
    number: int | None,
    settings: MeasureSettings,
    progress: Progress,
) -> Iterator[Lined | Figures]:
    """The field on show first, then ever more complete figures."""
    model, problems = study.validated_model(progress), list[str]()
    phase, measured = model.place_of(number), dict[Field, Measurement]()

    def figures() -> Figures:
        done = [measured[field] for field in fields if field in measured]
        survey = Survey(model.names, model.names[phase], settings, done)
        waiting = len(fields) - len(done) - len(problems)
        doubts = study.doubts(measured)
        remarks = [f"{waiting} of the fields are not measured yet."] * bool(waiting)
        remarks += [
            *survey.notes,
            *doubts[:1],
            "The intervals are sampling error only.",
            validation_text(model),
        ]
        return Figures(
            survey.summary(),
            survey.by_field(),
            *survey.size_histogram(),
            survey.comparable[0].unit,
            model.colours[phase],
            " ".join(remarks),
            list(problems),
        )

    ordered, due = sorted(fields, key=lambda field: field != shown), 0.0
    for field, found in each_of(
        ordered, lambda each, part: study.measure(each, phase, settings, part), progress, problems
    ):
        measured[field] = found
        if field == shown:
            labels = study.mapped(field).labels
            picture = overlay_of(labels, model.colours, MAP_ALPHA)
            yield Lined(
                picture, _legend(labels, model), model.phases[phase].number, found.intercepts
            )
        if time.monotonic() > due:
            yield figures()
            due = time.monotonic() + UPDATE_INTERVAL
    require_some(measured, problems)
    yield figures()


def export_figures(
    kind: str,
    path: Path,
    study: Study,
    fields: list[Field],
    number: int | None,
    settings: MeasureSettings,
    progress: Progress,
) -> list[str]:
    """`kind` is report, summary, fields or particles."""
    phase, problems = study.model(progress).place_of(number), list[str]()
    measured, survey = study.survey(fields, phase, settings, span(progress, 0, 0.7), problems)
    if kind == "report":
        write_pdf(path, phase_report(study, measured, survey, problems, span(progress, 0.7, 1)))
    else:
        tables = {
            "summary": survey.summary,
            "fields": survey.by_field,
            "particles": survey.by_particle,
        }
        tables[kind]().save(path, study.provenance(measured, phase, settings))
    return problems


def _legend(labels: Array, model: PhaseModel) -> Legend:
    areas = phase_areas(labels, len(model.phases))
    shares = zip(model.phases, areas / max(1, areas.sum()), strict=True)
    return [(f"{phase.name}: {share:.1%}", phase.colour) for phase, share in shares]
