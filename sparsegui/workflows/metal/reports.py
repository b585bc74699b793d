"""The report on recognition, and the parts that it shares with the one on measurements."""

from collections.abc import Mapping, Sequence
from datetime import date

import numpy as np

from sparsegui.analysis.metallography.mapping.model import PhaseModel
from sparsegui.analysis.metallography.recognition.library import Library
from sparsegui.analysis.metallography.recognition.recognition import Recognition, answer_table
from sparsegui.analysis.metallography.settings import RecognitionSettings
from sparsegui.errors import InputError
from sparsegui.files.report import Report
from sparsegui.names import counted
from sparsegui.progress import Progress, reporting, span
from sparsegui.settings import Settings
from sparsegui.tables import Table
from sparsegui.version import __version__
from sparsegui.workflows.metal.answers import recognition_provenance, validated
from sparsegui.workflows.metal.fields import Field
from sparsegui.workflows.metal.report_pictures import plain_picture

MOST_FIGURES = 60


def recognition_report(
    answers: Mapping[Field, Recognition],
    library: Library,
    settings: RecognitionSettings,
    left_out: Sequence[str],
    progress: Progress,
) -> Report:
    provenance = recognition_provenance(answers, library, settings)
    report = Report("Metallography report: microstructures", provenance)
    images = counted(len(answers), "image")
    report.paragraphs(f"{images}, analysed on {date.today()} with sparsegui {__version__}.")
    report.paragraphs(*(f"Left out: {each}" for each in left_out))
    report.heading("Results")
    report.table(answer_table((field.name, each) for field, each in answers.items()))
    report.heading("The library and its validation")
    report.paragraphs(library.about, f"It has {len(library.references)} reference images.")
    try:
        validation = validated(library, settings.method, span(progress, 0, 0.7))
    except InputError as error:
        report.paragraphs(f"It is not validated. {error}")
    else:
        report.paragraphs(str(validation))
        report.table(Table(*validation.confusion.listing()))
    add_settings(report, settings)
    for field in reporting(figured(report, list(answers)), span(progress, 0.7, 1), "Drawing"):
        report.figure([plain_picture(field.load())], f"{field.name}: {answers[field]}.")
    return report


def validation_text(model: PhaseModel) -> str:
    """Nothing for a model of strokes: those lie on easy pixels, and would flatter it."""
    if (found := model.validation) is None:
        return ""
    untested = ", ".join(found.classes[at] for at in np.flatnonzero(~found.counts.any(axis=1)))
    missing = f" Labelled in too few places to be tested: {untested}." if untested else ""
    return (
        f"Validation: {found.accuracy:.1%} of the labelled pixels were right, with a mean overlap "
        f"(IoU) of {found.mean_overlap:.1%}, {found.method}.{missing}"
    )


def add_settings(report: Report, *groups: Settings) -> None:
    rows = [
        [setting.label, setting.wording(getattr(settings, name))]
        for settings in groups
        for name, setting in settings.declarations().items()
        if name in settings.in_force()
    ]
    report.heading("Settings")
    report.table(Table(["Setting", "Value"], rows))
    report.paragraphs("The attachment provenance.json has these, and each image's SHA-256.")


def figured(report: Report, fields: list[Field]) -> list[Field]:
    report.heading("Pictures", new_page=True)
    if len(fields) > MOST_FIGURES:
        report.paragraphs(f"The first {MOST_FIGURES} of {len(fields)} are shown.")
    return fields[:MOST_FIGURES]
