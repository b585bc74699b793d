"""Answers, maps and figures from files to files, for the command and the window alike."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from sparsegui.analysis.metallography.measuring.survey import Survey
from sparsegui.analysis.metallography.recognition.library import Library
from sparsegui.analysis.metallography.recognition.recognition import Recognition, answer_table
from sparsegui.analysis.metallography.settings import RecognitionSettings
from sparsegui.errors import require_some
from sparsegui.files.report import Report
from sparsegui.files.tables import save_table
from sparsegui.progress import Progress, span
from sparsegui.tables import Table
from sparsegui.workflows.many import results_of
from sparsegui.workflows.metal.answers import recognise_fields, recognition_provenance
from sparsegui.workflows.metal.customer_report import customer_report
from sparsegui.workflows.metal.details import ReportOrder
from sparsegui.workflows.metal.fields import Field
from sparsegui.workflows.metal.measuring import Inquiry, Measurements, summary_of
from sparsegui.workflows.metal.reports import recognition_report
from sparsegui.workflows.metal.study import PhaseStudy

PrintReport = Callable[[Path, Report], None]
"""Given by the caller, since printing needs Qt."""
SURVEY_TABLES: dict[str, Callable[[Measurements], Table]] = {
    "summary": summary_of,
    "fields": lambda measured: Survey([*measured.values()]).by_field(),
    "particles": lambda measured: Survey([*measured.values()]).by_particle(),
}


def export_answers(
    fields: Sequence[Field],
    library: Library,
    settings: RecognitionSettings,
    outputs: Mapping[str, Path | None],
    print_report: PrintReport,
    progress: Progress,
    problems: list[str],
) -> dict[Field, Recognition]:
    """Recognise fields, and save the `table` and `report` that `outputs` may name."""
    answers = dict(recognise_fields(fields, library, settings, span(progress, 0, 0.5), problems))
    require_some(answers, problems)
    if path := outputs.get("table"):
        table = answer_table((field.name, each) for field, each in answers.items())
        save_table(table, path, recognition_provenance(answers, library, settings))
    if path := outputs.get("report"):
        rest = span(progress, 0.5, 1)
        print_report(path, recognition_report(answers, library, settings, problems, rest))
    return answers


def export_maps(
    study: PhaseStudy, paths: Mapping[Field, Path], progress: Progress, problems: list[str]
) -> list[Field]:
    """Save each field's map. Returns the fields that were saved."""

    def save(field: Field, part: Progress) -> None:
        study.save_map(field, paths[field], part)

    study.model(progress)
    return [*results_of([*paths], save, progress, problems)]


def export_figures(
    inquiry: Inquiry,
    measured: Measurements,
    outputs: Mapping[str, Path | None],
    order: ReportOrder,
    print_report: PrintReport,
    progress: Progress,
    problems: list[str],
) -> None:
    """Save the `report`, and any of the SURVEY_TABLES, that `outputs` names."""
    for name, table in SURVEY_TABLES.items():
        if path := outputs.get(name):
            save_table(table(measured), path, inquiry.provenance(measured))
    if path := outputs.get("report"):
        print_report(path, customer_report(inquiry, measured, order, problems, progress))


def export_labels(
    inquiry: Inquiry, paths: Mapping[Field, Path], progress: Progress, problems: list[str]
) -> None:
    results_of(
        [*paths], lambda at, part: inquiry.save_labels(at, paths[at], part), progress, problems
    )
