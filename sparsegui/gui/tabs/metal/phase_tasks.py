"""The work of the Map and Measure steps. It runs off the GUI thread."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.metallography.mapping.painting import Layer, Painting
from sparsegui.analysis.metallography.settings import MeasureSettings
from sparsegui.arrays import Array, Colour
from sparsegui.errors import require_some
from sparsegui.gui.picture import Picture, overlay_of, veil_of
from sparsegui.gui.widgets.image_view import MARK
from sparsegui.imaging.colours import class_colours
from sparsegui.imaging.image import MOST_LABELS
from sparsegui.progress import Progress, span
from sparsegui.tables import Table
from sparsegui.workflows.metal.fields import Field

MAP_ALPHA, STROKE_ALPHA = 95, 235
UPDATE_INTERVAL = 0.5  # seconds

Legend = list[tuple[str, Colour]]


@dataclass(frozen=True)
class PhaseOverlay:
    phases: Picture
    doubt: Picture
    legend: Legend


@dataclass(frozen=True)
class MeasuredField:
    """A field's map, with the intercepts through the phase of this number."""

    phases: Picture
    legend: Legend
    phase: int
    intercepts: engine.Intercepts


@dataclass(frozen=True)
class SurveyFigures:
    """The fields measured so far."""

    summary: Table
    by_field: Table
    histogram: Array
    bin_width: float
    unit: str
    colour: Colour
    remark: str
    problems: list[str]


def strokes_picture(layer: Layer, field: Field) -> Picture | None:
    if not field.frame.shows(layer.picture):
        return None
    return overlay_of(layer.raster(), class_colours(MOST_LABELS), STROKE_ALPHA)


def follow_strokes(
    study: engine.PhaseStudy, field: Field, progress: Progress
) -> Iterator[PhaseOverlay | str]:
    try:
        model = study.model(span(progress, 0, 0.5))
    except engine.TooFewPhases as error:  # as it is after the first strokes, so no fault
        yield " ".join([str(error), *study.notes])
        return
    found = study.phase_map(field, span(progress, 0.5, 0.8))
    phases = overlay_of(found.labels, model.colours, MAP_ALPHA)
    yield PhaseOverlay(phases, veil_of(found.doubt, MARK), _legend(found.labels, model))
    model = study.validated_model(span(progress, 0.8, 1))
    yield " ".join([engine.validation_text(model), *study.notes, *study.mapped(field).doubts])


def import_labels(
    painting: Painting,
    fields: list[Field],
    shown: Field | None,
    paths: Sequence[Path],
    progress: Progress,
) -> tuple[Painting, list[str]]:
    """A single file with no image's name labels the image on show."""
    pairs, notes = engine.pair_labels(fields, paths)
    if shown and not pairs and len(paths) == 1:
        pairs = {shown: paths[0]}
        notes = [f"{notes[0]} It now labels {shown.name}; Undo reverses that."]
    require_some(pairs, notes)
    return engine.with_labels(painting, pairs, progress), notes


def measure(
    study: engine.PhaseStudy,
    shown: Field,
    fields: list[Field],
    number: int | None,
    settings: MeasureSettings,
    progress: Progress,
) -> Iterator[MeasuredField | SurveyFigures]:
    """The field on show first, then ever more complete figures."""
    model, problems = study.validated_model(progress), list[str]()
    phase, measured = model.place_of(number), dict[Field, engine.Measurement]()

    def figures() -> SurveyFigures:
        done = [measured[field] for field in fields if field in measured]
        survey = engine.Survey(model.names, model.names[phase], settings, done)
        waiting = len(fields) - len(done) - len(problems)
        doubts = study.doubts(measured)
        remarks = [f"{waiting} of the fields are not measured yet."] if waiting else []
        remarks += [*survey.notes, *doubts[:1], "The intervals are sampling error only."]
        remarks.append(engine.validation_text(model))
        return SurveyFigures(
            survey.summary(),
            survey.by_field(),
            *survey.size_histogram(),
            survey.comparable[0].unit,
            model.colours[phase],
            " ".join(remarks),
            list(problems),
        )

    ordered, due = sorted(fields, key=lambda field: field != shown), 0.0
    for field, found in engine.each_of(
        ordered, lambda each, part: study.measure(each, phase, settings, part), progress, problems
    ):
        measured[field] = found
        if field == shown:
            labels = study.mapped(field).labels
            picture = overlay_of(labels, model.colours, MAP_ALPHA)
            legend, chosen = _legend(labels, model), model.phases[phase].number
            yield MeasuredField(picture, legend, chosen, found.intercepts)
        if time.monotonic() > due:
            yield figures()
            due = time.monotonic() + UPDATE_INTERVAL
    require_some(measured, problems)
    yield figures()


def _legend(labels: Array, model: engine.PhaseModel) -> Legend:
    areas = engine.phase_areas(labels, len(model.phases))
    shares = zip(model.phases, areas / max(1, areas.sum()), strict=True)
    return [(f"{phase.name}: {share:.1%}", phase.colour) for phase, share in shares]
