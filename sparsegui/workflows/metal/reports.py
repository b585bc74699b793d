"""What the two reports say: one on recognition, and one on phases and their measurements."""

from collections.abc import Mapping, Sequence
from datetime import date

import numpy as np

from sparsegui.analysis.metallography.mapping.model import PhaseModel
from sparsegui.analysis.metallography.measuring.fields import Measurement
from sparsegui.analysis.metallography.measuring.survey import Survey
from sparsegui.analysis.metallography.recognition.library import Library
from sparsegui.analysis.metallography.recognition.recognition import Recognition, answer_table
from sparsegui.analysis.metallography.recognition.validation import validate_library
from sparsegui.analysis.metallography.settings import RecognitionSettings
from sparsegui.errors import InputError
from sparsegui.files.provenance import Provenance
from sparsegui.files.report import Report
from sparsegui.names import counted
from sparsegui.progress import Progress, reporting, span
from sparsegui.settings import Settings
from sparsegui.tables import Table
from sparsegui.version import __version__
from sparsegui.workflows.metal.answers import recognition_provenance
from sparsegui.workflows.metal.fields import Field
from sparsegui.workflows.metal.report_pictures import phase_picture, plain_picture
from sparsegui.workflows.metal.study import PhaseStudy

MOST_FIGURES = 60
ABOUT_INTERVALS = (
    "Each figure is a mean over fields. Its 95% interval, t·s/√n, is sampling error only: the "
    "model's own error, below, comes on top. Particles that the field's edge cuts are left out. "
    "The figures are in the manner of ASTM E562, E1245 and E112; no compliance is claimed."
)


def recognition_report(
    answers: Mapping[Field, Recognition],
    library: Library,
    settings: RecognitionSettings,
    left_out: Sequence[str],
    progress: Progress,
) -> Report:
    provenance = recognition_provenance(answers, library, settings)
    report = _started("microstructures", provenance, left_out)
    report.table(answer_table((field.name, each) for field, each in answers.items()))
    report.heading("The library and its validation")
    report.paragraphs(library.about, f"It has {len(library.references)} reference images.")
    try:
        validation = validate_library(library, settings.method, span(progress, 0, 0.7))
    except InputError as error:
        report.paragraphs(f"It is not validated. {error}")
    else:
        report.paragraphs(str(validation))
        report.table(Table(*validation.confusion.listing()))
    _add_settings(report, settings)
    for field in reporting(_figured(report, list(answers)), span(progress, 0.7, 1), "Drawing"):
        picture, scale = plain_picture(field.load())
        report.figure([picture], f"{field.name}: {answers[field]}. {scale}")
    return report


def phase_report(
    study: PhaseStudy,
    measured: Mapping[Field, Measurement],
    survey: Survey,
    left_out: Sequence[str],
    progress: Progress,
) -> Report:
    model = study.validated_model(span(progress, 0, 0.5))
    provenance = study.provenance(measured, model.names.index(survey.phase), survey.settings)
    report = _started("phases", provenance, left_out)
    report.table(survey.summary())
    report.paragraphs(ABOUT_INTERVALS, *survey.notes, *study.notes, *study.doubts(measured))
    report.heading("The model's validation")
    report.paragraphs(validation_text(model))
    if model.validation:
        report.table(Table(*model.validation.listing(shares=True)))
    _add_settings(report, model.settings, survey.settings)
    report.heading("Field by field")
    report.table(survey.by_field(in_report=True))
    fields = _figured(report, list(measured))
    report.legend(zip(model.names, model.colours, strict=True))
    report.paragraphs("White lines and black dots show some of the intercepts.")
    for field in reporting(fields, span(progress, 0.5, 1), "Drawing"):
        micrograph, labels = field.load(), study.mapped(field).labels
        picture, scale = plain_picture(micrograph)
        phases = phase_picture(micrograph, labels, model.colours, measured[field].intercepts)
        left, top, width, height = micrograph.crop
        origin = " The pixel size was set by hand." if field.adjustment.pixel_size else ""
        used = f"{width}×{height} pixels from x {left}, y {top} were used."
        report.figure([picture, phases], f"{field.name}. {scale}{origin} {used}")
    return report


def validation_text(model: PhaseModel) -> str:
    if (found := model.validation) is None:
        return "The model is not validated: paint each phase in more places."
    untested = ", ".join(found.classes[at] for at in np.flatnonzero(~found.counts.any(axis=1)))
    missing = f" Labelled in too few places to be tested: {untested}." if untested else ""
    return (
        f"Validation: {found.accuracy:.1%} of the labelled pixels were right, with a mean overlap "
        f"(IoU) of {found.mean_overlap:.1%}, {found.method}.{missing}"
    )


def _started(subject: str, provenance: Provenance, left_out: Sequence[str]) -> Report:
    report = Report(f"Metallography report: {subject}", provenance)
    images = counted(len(provenance["sources"]), "image")
    report.paragraphs(f"{images}, analysed on {date.today()} with sparsegui {__version__}.")
    report.paragraphs(*(f"Left out: {each}" for each in left_out))
    report.heading("Results")
    return report


def _add_settings(report: Report, *groups: Settings) -> None:
    rows = [
        [setting.label, setting.wording(getattr(settings, name))]
        for settings in groups
        for name, setting in settings.declarations().items()
    ]
    report.heading("Settings")
    report.table(Table(["Setting", "Value"], rows))
    report.paragraphs("The attachment provenance.json has these, and each image's SHA-256.")


def _figured(report: Report, fields: list[Field]) -> list[Field]:
    report.heading("Pictures", new_page=True)
    if len(fields) > MOST_FIGURES:
        report.paragraphs(f"The first {MOST_FIGURES} of {len(fields)} are shown.")
    return fields[:MOST_FIGURES]
