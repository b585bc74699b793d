"""The `metal` commands that measure: one for each question."""

from __future__ import annotations

import argparse
from dataclasses import fields
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.metallography.limits import limit_in
from sparsegui.analysis.metallography.questions import Question
from sparsegui.cli.commands import (
    Argument,
    Call,
    Command,
    Output,
    argument,
    exports,
    flags,
    together,
)
from sparsegui.cli.micrographs import FIELDS, PHASE_MODEL, fields_of, open_study, print_report
from sparsegui.errors import InputError
from sparsegui.files.images.reader import frame_record
from sparsegui.files.outputs import make_folder
from sparsegui.progress import span
from sparsegui.workflows.metal.details import ReportDetails, ReportOrder
from sparsegui.workflows.metal.fields import Field, label_paths

PHASE = argument("--phase", "NAME", "the phase to measure. Default: the model's last.", type=str)
LIMIT = "pass or fail a result, by its key in --json; as in g=7..9 or area_percent=..2"


def choices_for(question: Question) -> Argument:
    return together(*([PHASE_MODEL, PHASE] if question.painted else []), flags(question.settings))


def inquiry_of(call: Call, question: Question) -> engine.Inquiry:
    settings = call.settings(question.settings)
    if not question.painted:
        return engine.Inquiry(question, settings)
    study = open_study(call)
    numbers = {each.name: each.number for each in study.model().phases}
    if call.phase is not None and call.phase not in numbers:
        raise InputError(f"The model has no phase “{call.phase}”; it has {', '.join(numbers)}.")
    return engine.Inquiry(question, settings, study, numbers.get(call.phase))


def command_for(question: Question) -> Command:
    def run(call: Call) -> Output:
        return _measure(call, question)

    run.__doc__ = f"{question.job}."
    listed = f"save a table with a row for each of the {question.objects.lower()}"
    files = exports(
        csv="save a table with a row a field",
        **({question.objects.lower(): listed} if question.objects else {}),
        report="save a PDF report",
    )
    labels = argument("--labels", "FOLDER", f"save each field's regions as NAME{question.ending}")
    return Command(
        f"metal {question.command}", [FIELDS, choices_for(question), labels, files, _order], run
    )


def _order(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("for the report")
    for each in fields(ReportDetails):
        group.add_argument(
            f"--{each.name}", metavar="TEXT", default="", help=each.metadata["about"]
        )
    group.add_argument("--logo", metavar="IMAGE", type=Path, help="the laboratory's logo")
    group.add_argument("--limit", metavar="KEY=LOW..HIGH", action="append", default=[], help=LIMIT)


def _measure(call: Call, question: Question) -> Output:
    details = ReportDetails(**{at.name: getattr(call, at.name) for at in fields(ReportDetails)})
    order = ReportOrder(details, call.logo, tuple(map(limit_in, call.limit)))
    if len({each.key for each in order.limits}) < len(order.limits):
        raise InputError("A result has two limits; give both ends in one, as in g=7..9.")
    if call.logo:
        engine.read_logo(call.logo)  # so that a bad one is refused before the work
    (listed, problems), inquiry = fields_of(call), inquiry_of(call, question)
    each_one = getattr(call, question.objects.lower()) if question.objects else None
    outputs = {"fields": call.csv, "particles": each_one, "report": call.report}
    sources = [each.frame for each in listed]
    call.check(*outputs.values(), sources=sources)
    labels = _label_paths(call, question, listed)
    call.check(*labels.values(), sources=sources)
    measured = inquiry.measure_all(listed, span(call.progress, 0, 0.7), problems)
    survey = engine.Survey(list(measured.values()))
    _check_limits(order, survey)
    engine.export_figures(
        inquiry, measured, outputs, order, print_report, span(call.progress, 0.7, 1), problems
    )
    for each in labels.keys() & measured.keys():
        inquiry.save_labels(each, labels[each])
    results = engine.results_of_specimens(engine.specimens_of(measured), order.limits)
    validation = engine.validation_text(inquiry.study.model()) if inquiry.study else ""
    notes = [*survey.notes, *filter(None, [validation, engine.overall_verdict(results)])]
    rows = zip(measured.items(), survey.by_field().records(), strict=True)
    if question.alias:  # its output was released in another shape than the rest's
        record = {
            "summary": survey.summary().records(),
            "fields": [frame_record(at.frame) | row | _marks(found) for (at, found), row in rows],
            "settings": inquiry.settings.record(),
            "notes": notes,
        }
        return Output(survey.summary(), record, notes, problems)
    records = [frame_record(at.frame) | found.record() | _marks(found) for (at, found), _ in rows]
    text = f"{engine.fields_table(survey)}\n\n{engine.results_table(results)}"
    return Output(text, records, notes, problems)


def _marks(found: engine.Measurement) -> dict[str, object]:
    return {"unlike": found.subject.found.unlike, "notes": found.doubts}


def _label_paths(call: Call, question: Question, listed: list[Field]) -> dict[Field, Path]:
    if call.labels is None:
        return {}
    if not call.labels.is_dir():
        call.check(call.labels)
        make_folder(call.labels)
    return label_paths(listed, call.labels, question.ending)


def _check_limits(order: ReportOrder, survey: engine.Survey) -> None:
    keys = [each.quantity.key for each in survey.pooled()]
    for key in (each.key for each in order.limits if each.key not in keys):
        raise InputError(
            f"There is no result “{key}” to set a limit on; there is {'; '.join(keys)}."
        )
