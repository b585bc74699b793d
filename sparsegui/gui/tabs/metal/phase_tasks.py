"""The work of the Map step. It runs off the GUI thread."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.metallography.mapping.painting import Layer, Painting
from sparsegui.arrays import Array, Colour
from sparsegui.errors import require_some
from sparsegui.gui.picture import Picture, overlay_of, veil_of
from sparsegui.gui.widgets.image_view import MARK
from sparsegui.imaging.colours import class_colours
from sparsegui.imaging.image import MOST_LABELS
from sparsegui.progress import Progress, span
from sparsegui.workflows.metal.fields import Field

MAP_ALPHA, STROKE_ALPHA = 95, 235

HOW_TO_CHECK = "Paint where the map is wrong. Under Measure, a point count checks its fractions."

Legend = list[tuple[str, Colour]]


@dataclass(frozen=True)
class PhaseOverlay:
    phases: Picture
    doubt: Picture
    legend: Legend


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
    check = engine.validation_text(model) or HOW_TO_CHECK
    yield " ".join([*study.mapped(field).doubts, *study.notes, f"By {model.used}.", check])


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


def _legend(labels: Array, model: engine.PhaseModel) -> Legend:
    areas = engine.phase_areas(labels, len(model.phases))
    shares = zip(model.phases, areas / max(1, areas.sum()), strict=True)
    return [(f"{phase.name}: {share:.1%}", phase.colour) for phase, share in shares]
