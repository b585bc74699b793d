"""The work of the Measure step. It runs off the GUI thread."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import cast

from sparsegui import engine
from sparsegui.analysis.metallography.limits import Limit
from sparsegui.arrays import Array, Colour
from sparsegui.errors import require_some
from sparsegui.gui.picture import Picture, drawing_of, overlay_of
from sparsegui.imaging.identity import FrameKey
from sparsegui.progress import Progress
from sparsegui.tables import Table
from sparsegui.workflows.metal.fields import Field

TINT_ALPHA = 160
THIN_BELOW = 1000  # pixels: a smaller picture is shown enlarged, and so are its outlines
UPDATE_INTERVAL = 0.5  # seconds


@dataclass(frozen=True)
class MeasuredField:
    """`rows` list its grains or particles, the largest first, by their `numbers` in `objects`."""

    tints: Picture | None
    outlines: Picture | None
    legend: list[tuple[str, Colour]]
    lines: engine.Lines
    objects: Array | None
    rows: Table
    numbers: list[int]
    threshold: float | None
    phase: int


@dataclass(frozen=True)
class SurveyFigures:
    """The fields measured so far. `limitable` has the title of each key that may have limits."""

    results: Table
    headline: str
    by_field: Table
    histogram: engine.Histogram
    briefs: Mapping[FrameKey, str]
    limitable: Mapping[str, str]
    remarks: list[str]
    problems: list[str]


def measure(
    inquiry: engine.Inquiry,
    shown: Field,
    fields: Sequence[Field],
    limits: Sequence[Limit],
    progress: Progress,
) -> Iterator[MeasuredField | SurveyFigures]:
    """The field on show first, then ever more complete figures."""
    if inquiry.study:
        inquiry.study.validated_model(progress)
    measured, problems = dict[Field, engine.Measurement](), list[str]()

    def figures() -> SurveyFigures:
        done = {field: measured[field] for field in fields if field in measured}
        survey, waiting = (
            engine.Survey(list(done.values())),
            len(fields) - len(done) - len(problems),
        )
        results = engine.results_of_specimens(engine.specimens_of(done), limits)
        remarks = [f"{waiting} of the fields are not measured yet."] if waiting else []
        return SurveyFigures(
            engine.results_table(results),
            "" if waiting else engine.headline(results),
            survey.by_field(),
            survey.histogram(),
            {field.key: engine.brief(found) for field, found in done.items()},
            {at.quantity.key: at.title_to_scale for at in survey.pooled()},
            [*remarks, *survey.notes, *inquiry.checks(done)],
            list(problems),
        )

    ordered, due = sorted(fields, key=lambda field: field != shown), 0.0
    for field, found in engine.each_of(ordered, inquiry.measure, progress, problems):
        measured[field] = found
        if field == shown:
            yield _drawn(found)
        if time.monotonic() > due:
            yield figures()
            due = time.monotonic() + UPDATE_INTERVAL
    require_some(measured, problems)
    yield figures()


def _drawn(measured: engine.Measurement) -> MeasuredField:
    found, outlines = measured.subject.found, None
    objects = found.objects.labels if found.objects else None
    if objects is not None:
        edges = engine.outlines(objects, thin=max(objects.shape) < THIN_BELOW)
        outlines = drawing_of(edges, engine.OUTLINE)
    listed = engine.Survey([measured]).by_particle()
    titles = [each for each in listed.header if each not in ("Image", "Phase", "Unit", "Number")]
    titles.sort(key=lambda title: title.endswith(", px"))
    records = sorted(listed.records(), key=itemgetter("Area"), reverse=True)
    unit, colours = measured.subject.unit, [each.colour for each in measured.tints]
    header = [
        f"{at}, {unit}²" if at == "Area" else f"{at}, {unit}" if at == "Diameter" else at
        for at in titles
    ]
    return MeasuredField(
        overlay_of(engine.tinted(measured), colours, TINT_ALPHA) if colours else None,
        outlines,
        engine.legend_of(measured),
        measured.lines,
        objects,
        Table(["Number", *header], [[each[at] for at in ("Number", *titles)] for each in records]),
        [cast(int, each["Number"]) for each in records],
        found.threshold,
        found.phases[found.chosen].number,
    )
