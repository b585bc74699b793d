"""The report on a measurement, for a customer to read and the lab to sign."""

from dataclasses import fields, replace
from datetime import date
from pathlib import Path

import numpy as np

from sparsegui.analysis.metallography.measuring.measurement import Measurement
from sparsegui.analysis.metallography.measuring.overlay import legend_of
from sparsegui.analysis.metallography.measuring.results import (
    fields_table,
    overall_verdict,
    results_of_specimens,
    results_table,
)
from sparsegui.analysis.metallography.measuring.survey import Survey
from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.arrays import Array, full_scale
from sparsegui.files.images.reader import read_image
from sparsegui.files.report import Report
from sparsegui.imaging.image import UNLABELLED
from sparsegui.names import counted, first_and_more
from sparsegui.progress import Progress, reporting, span
from sparsegui.tables import Table
from sparsegui.version import __version__
from sparsegui.workflows.metal.details import ReportOrder
from sparsegui.workflows.metal.fields import Field
from sparsegui.workflows.metal.measuring import Inquiry, Measurements, specimens_of
from sparsegui.workflows.metal.report_pictures import (
    histogram_picture,
    measured_picture,
    plain_picture,
)
from sparsegui.workflows.metal.reports import add_settings, figured

INTERVALS = (
    "A result is the mean over the fields, and ± is its 95% interval, t·s/√n. That is sampling "
    "error only: errors in the pixel size, the preparation and the regions found come on top. "
    "Counts are sums, and the least and greatest are those of any field."
)
MOST_OVERVIEWS = 12
ENOUGH_FIELDS = 5
FEW_FIELDS = (
    f"With fewer than {ENOUGH_FIELDS} fields the intervals are wide; more fields narrow them."
)
ONE_FIELD = "A result from one field has no interval, and may not stand for the sample."


def customer_report(
    inquiry: Inquiry,
    measured: Measurements,
    order: ReportOrder,
    left_out: list[str],
    progress: Progress,
) -> Report:
    survey, specimens = Survey(list(measured.values())), specimens_of(measured)
    question, results = inquiry.question, results_of_specimens(specimens, order.limits)
    details = replace(order.details, sample=order.details.sample or first_and_more([*specimens], 3))
    logo = read_logo(order.logo) if order.logo else None
    report = Report(question.title, inquiry.provenance(measured), details.lab, logo)
    report.footer = " · ".join(filter(None, [details.lab, details.sample, question.title]))
    facts = {at.metadata["title"]: getattr(details, at.name) for at in fields(details)[1:]}
    report.facts(facts | {"Date": str(date.today()), "Fields": str(len(measured))})
    report.heading("Results")
    report.table(results_table(results))
    report.verdict(overall_verdict(results))
    report.paragraphs(*(f"Left out: {each}" for each in left_out), *survey.notes)
    _add_overview(report, inquiry, measured, specimens, span(progress, 0, 0))
    _add_checks(report, inquiry, measured)
    report.heading("The method and its limits")
    fewest = min(len(each.fields) for each in specimens.values())
    too_few = ONE_FIELD if fewest == 1 else FEW_FIELDS if fewest < ENOUGH_FIELDS else ""
    report.paragraphs(question.method, f"{INTERVALS} {too_few}")
    report.paragraphs(f"Measured with sparsegui {__version__}.")
    about = f"For the results of this report: {report.footer}"
    report.signatures(about, f"Measured by {details.operator}".strip(), "Approved by")
    add_settings(
        report, inquiry.settings, *([inquiry.study.model().settings] if inquiry.study else [])
    )
    report.heading("Field by field")
    report.table(fields_table(survey))
    _add_rulers(report, inquiry, measured)
    for field in reporting(figured(report, list(measured)), progress, "Drawing"):
        micrograph, rulers = _as_taken(field), inquiry.markup_on(field).rulers
        pictures = [
            plain_picture(micrograph),
            measured_picture(micrograph, measured[field], rulers),
        ]
        caption = _caption(inquiry, field, micrograph, measured[field])
        report.figure(pictures, caption, legend_of(measured[field]))
    return report


def read_logo(path: Path) -> Array:
    """A logo's pixels, as 8-bit RGB on white paper."""
    image = read_image(path)
    white = full_scale(image.pixels.dtype)
    shares = np.atleast_3d(image.pixels) * np.ones(3, np.float32) / white
    if image.alpha is not None:
        shares = 1 + (shares - 1) * (image.alpha[..., None] / white)
    return np.rint(255 * np.nan_to_num(shares).clip(0, 1)).astype(np.uint8)


def _add_overview(
    report: Report,
    inquiry: Inquiry,
    measured: Measurements,
    specimens: dict[str, Survey],
    progress: Progress,
) -> None:
    """A field of each folder, beside the sizes in all its fields."""
    by_identity = {id(found): field for field, found in measured.items()}
    for name, survey in reporting(list(specimens.items())[:MOST_OVERVIEWS], progress, "Drawing"):
        first, histogram = min(survey.trusted, key=lambda at: bool(at.doubts)), survey.histogram()
        field = by_identity[id(first)]
        figures = [measured_picture(_as_taken(field), first, inquiry.markup_on(field).rulers)]
        caption = f"{field.name}, as measured"
        if histogram.counts.any():
            figures.append(histogram_picture(histogram, inquiry.question.sizes))
            sized = sum(len(each.sizes) > 0 for each in survey.comparable)
            caption += f"; and the sizes in {counted(sized, 'field')} of {name}"
        report.figure(figures, f"{caption}.", legend_of(first))


def _add_checks(report: Report, inquiry: Inquiry, measured: Measurements) -> None:
    if sentences := inquiry.checks(measured):
        report.heading("Check")
        report.paragraphs(" ".join(sentences))
    if (check := inquiry.point_check(measured)).points:
        report.table(check.table())
        report.paragraphs(
            "The operator saw the map's answer at each point, and confirmed or changed it."
        )


def _add_rulers(report: Report, inquiry: Inquiry, measured: Measurements) -> None:
    rows = [
        [field.name, ruler.reading(found.subject.pixel_size)]
        for field, found in measured.items()
        for ruler in inquiry.markup_on(field).rulers
    ]
    if rows:
        report.heading("Lengths and angles drawn by the operator")
        report.table(Table(["Image", "Reading"], rows))


def _as_taken(field: Field) -> Micrograph:
    """With any drawn scale bar, which measuring paints over."""
    return replace(field, adjustment=replace(field.in_force(), keep_annotations=True)).load()


def _caption(inquiry: Inquiry, field: Field, micrograph: Micrograph, found: Measurement) -> str:
    left, top, width, height = micrograph.crop
    parts = [f"{field.name}. {width}×{height} pixels from x {left}, y {top} were used."]
    if share := np.mean(found.subject.found.classes.labels[micrograph.window] == UNLABELLED):
        parts.append(f"The blue-grey {share:.1%} is left out.")
    if not micrograph.pixel_size:
        parts.append("The pixel size is unknown.")
    elif field.in_force().pixel_size:
        parts.append("The operator set the pixel size.")
    if corrections := inquiry.markup_on(field).corrections:
        parts.append(f"The operator made {counted(len(corrections), 'correction')}.")
    return " ".join(parts)
