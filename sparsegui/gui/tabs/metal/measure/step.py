"""Asking a question of all the listed fields, and exporting the answer."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget

from sparsegui import engine
from sparsegui.analysis.metallography.mapping.painting import Phase
from sparsegui.analysis.metallography.questions import QUESTIONS, Question
from sparsegui.errors import InputError
from sparsegui.files.provenance import Provenance
from sparsegui.gui import dialogs
from sparsegui.gui.pdf import write_pdf
from sparsegui.gui.tabs.base import BatchOffer
from sparsegui.gui.tabs.metal.measure import tasks
from sparsegui.gui.tabs.metal.measure.choices import QuestionChoices, QuestionPage
from sparsegui.gui.tabs.metal.measure.count_dialog import CountDialog
from sparsegui.gui.tabs.metal.measure.picture import MeasuredPicture
from sparsegui.gui.tabs.metal.measure.report_page import ReportPage
from sparsegui.gui.tabs.metal.measure.results import ResultPages
from sparsegui.gui.tabs.metal.measure.tasks import MeasuredField, SurveyFigures
from sparsegui.gui.tabs.metal.session import PaintSession
from sparsegui.gui.tabs.metal.stage import Stage
from sparsegui.gui.tabs.metal.step import MetalStep
from sparsegui.gui.tabs.steps import SteppedTab
from sparsegui.gui.widgets.controls import button, label, main_button, menu_button
from sparsegui.gui.widgets.layout import column, row, scrolling, small_buttons, splitter
from sparsegui.progress import Progress, span
from sparsegui.workflows.metal.fields import Field, label_paths

NO_MODEL = "Paint a few strokes on the layer and on what lies beside it, or open a saved model."
TABLES = {
    "summary": "Summary",
    "fields": "A row per field",
    "particles": "A row per grain or particle",
}
REMARK_LINES = 4


class MeasureStep(MetalStep):
    title = "Measure"
    choices: QuestionChoices

    def __init__(
        self, tab: SteppedTab, stage: Stage, session: PaintSession, paint: Callable[[], object]
    ) -> None:
        super().__init__(tab, stage)
        self.session, self.counter = session, self.watched_runner()
        self._memory = cache(lambda: engine.Memory())  # made in a job, which may wait for OpenCV
        self._fresh = False  # whether what is drawn follows from the settings as they are
        self._build(paint)
        for changed in (session.changed, self.choices.changed, self.report_page.limits_changed):
            changed.connect(self.refresh)
        for stopped in (self.runner.failed, tab.status.cancelled):
            stopped.connect(self._drop_if_stale)

    def refresh(self) -> None:
        question, field, fields = self.choices.question, self.stage.field, self.stage.fields
        ready = bool(question and field and (self.session.ready or not question.painted))
        for runner in (self.runner, self.counter):
            runner.cancel()
        self._arrange_for(question, ready)
        self._show_figures(None)
        # While a threshold moves, the old overlay stays until the new is there.
        if self.is_outdated((field and field.key, question, self.active, ready)):
            self._show_field(None)
        self._fresh = False
        settings = question and self.choices.forms[question.key].last_valid()
        subject = question.subject(settings) if question and settings else ""
        self.picture.set_subject(subject, bool(question and question.correctable))
        if not (self.active and question and field):
            return
        self.stage.reload_if_changed()
        if not ready:
            self._say(NO_MODEL)
            return
        if question.key == "layer" and self.choices.phase is None:
            self._find_layer(
                next((at for at in fields if at.key in self.session.painting.layers), field)
            )
            return
        try:
            inquiry, limits = self.inquiry(question), self.report_page.order(question.key).limits
        except InputError as error:
            self._drop_if_stale()
            self._say(str(error))
            return
        self.runner.stream(
            lambda part: tasks.measure(inquiry(), field, fields, limits, part), self._take
        )

    def inquiry(self, question: Question) -> Callable[[], engine.Inquiry]:
        """For a job to call."""
        study, settings = self.session.study(), self.choices.settings_of(question)
        phase, markups = self.choices.phase, self.session.markups
        return lambda: engine.Inquiry(
            question,
            settings,
            study() if question.painted else None,
            phase,
            markups,
            self._memory(),
        )

    def provenance(self) -> Callable[[], Provenance]:
        inquiry, fields = (
            self.inquiry(self.choices.question or QUESTIONS["grains"]),
            self.stage.fields,
        )
        return lambda: inquiry().provenance(fields)

    def save(self) -> None:
        self._ask_and_export("report", "pdf", dialogs.REPORT_FORMATS)

    def save_table(self, kind: str) -> None:
        self._ask_and_export(kind, "csv", dialogs.TABLE_FORMATS)

    def save_labels(self) -> None:
        question = self.choices.question
        if question and (folder := dialogs.ask_folder(self, "A folder for the label images")):
            paths = label_paths(self.stage.fields, folder, question.ending)
            if self.tab.may_write(folder, list(paths.values())):
                with self.tab.status.reporting():
                    inquiry = self.inquiry(question)
                    self.export(folder, lambda *rest: engine.export_labels(inquiry(), paths, *rest))

    def count_points(self) -> None:
        def job(progress: Progress) -> tuple[list[engine.Sighting], tuple[Phase, ...]]:
            measured = (asked := inquiry()).measure_all(fields, span(progress, 0, 0.5), [])
            phases = max((each.subject.found.phases for each in measured.values()), key=len)
            return engine.next_sheet(asked, measured, span(progress, 0.5, 1)), phases

        if question := self.choices.question:
            with self.tab.status.reporting():
                inquiry, fields = self.inquiry(question), self.stage.fields
                self.counter.run(job, lambda found: self._confirm(*found))

    def batch_offer(self, job: str) -> BatchOffer:
        question = next(each for each in QUESTIONS.values() if each.command == job)
        settings = self.choices.forms[question.key].last_valid()
        ready, study, adjustments = self.session.ready, self.session.study(), self.adjustments()
        phase, markups = self.choices.phase, self.session.markups

        def recipe(size: float | None, progress: Progress) -> engine.MeasureRecipe:
            if question.painted and not ready:
                raise InputError(
                    "There is no phase model yet; paint or open one under Metallography."
                )
            work = (
                replace(study().work, model=study().model(progress)) if question.painted else None
            )
            return engine.MeasureRecipe(question, settings, adjustments(size), work, phase, markups)

        phases = ", ".join(self.session.painting.names) if ready else "none painted yet"
        return BatchOffer([*[f"Phases: {phases}"] * question.painted, *settings.changes()], recipe)

    def _build(self, paint: Callable[[], object]) -> None:
        self.choices = QuestionChoices(self.session)
        self.picture = MeasuredPicture(self.stage, self.session, self.tab.status)
        self.asking, self.report_page = QuestionPage(self.choices), ReportPage(self.tab.status)
        self.pages, self._side = ResultPages(scrolling(self.report_page)), QStackedWidget()
        self.remark = label(wrap=True)
        self.remark.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._remarks = remarks = scrolling(self.remark, "Remarks")
        remarks.setFixedHeight(REMARK_LINES * self.fontMetrics().lineSpacing() + 2)
        self.paint_button = button("Paint the phases", "Go to Map phases.", paint)
        about = "Check the fractions: you confirm the phase at 50 points. Each time adds 50 more."
        self.count_button = button("Point count…", about, self.count_points)
        self._side.addWidget(scrolling(self.asking))
        self._side.addWidget(
            column((self.pages, 1), remarks, row(self.paint_button, self.count_button))
        )
        column(self.picture.toolbar, (splitter((self.picture, 5), (self._side, 3)), 1), on=self)
        self.report_button = main_button(
            "Report…", "Save a PDF report on every listed image.", self.save, "file-text"
        )
        tables = {f"{title}…": partial(self.save_table, kind) for kind, title in TABLES.items()}
        self.csv_button = menu_button("Table", "Save the figures as CSV or xlsx.", tables)
        self.labels_button = button(
            "Label images…", "Save each field's regions as an image.", self.save_labels
        )
        self.buttons = column(
            self.report_button, small_buttons(self.csv_button, self.labels_button)
        )
        self.picture.picked.connect(self.pages.select)
        self.pages.chosen.connect(self.picture.point_at)
        self.pages.by_field.row_chosen.connect(lambda at: self.stage.turn_to(self._listed[at]))

    def _arrange_for(self, question: Question | None, ready: bool) -> None:
        self.choices.refresh()
        self.buttons.setEnabled(ready)
        self._side.setCurrentIndex(question is not None)
        self.paint_button.setVisible(bool(question and (question.painted or question.with_strokes)))
        self.count_button.setVisible(bool(question and ready and question.countable))
        if question:
            self.pages.set_question(question)
            self.csv_button.menu().actions()[-1].setEnabled(bool(question.objects))

    def _ask_and_export(self, kind: str, suffix: str, formats: dict[str, str]) -> None:
        if not (self.buttons.isEnabled() and (question := self.choices.question)):
            return
        name = f"{question.title}{'' if kind == 'report' else f', {kind}'}.{suffix}"
        # The dialog takes the focus, which may complete an edit.
        if path := dialogs.ask_save_path(self, "Export", name, formats):
            self.stage.when_scaled(partial(self._export, question, kind, path))

    def _export(self, question: Question, kind: str, path: Path) -> None:
        def write(progress: Progress, problems: list[str]) -> None:
            measured = (asked := inquiry()).measure_all(fields, span(progress, 0, 0.7), problems)
            rest = write_pdf, span(progress, 0.7, 1), problems
            engine.export_figures(asked, measured, {kind: path}, order, *rest)

        with self.tab.status.reporting():
            inquiry, fields = self.inquiry(question), self.stage.fields
            if kind == "report":
                self.report_page.entered_limits()
            order = self.report_page.order(question.key)
            self.export(path, write)

    def _find_layer(self, field: Field) -> None:
        def take(phase: int) -> None:
            self.choices.phase = phase
            self.refresh()

        study = self.session.study()
        self.runner.run(lambda progress: engine.layer_phase(study(), field, progress), take)

    def _confirm(self, sheet: list[engine.Sighting], phases: tuple[Phase, ...]) -> None:
        if sheet and (dialog := CountDialog(self, sheet, phases)).exec():
            markups = {
                at.field.key: self.session.markup_for(at.field.key, at.picture) for at in sheet
            }
            for each in dialog.sheet:
                markup = markups[each.field.key]
                markups[each.field.key] = replace(markup, counted=(*markup.counted, each.point))
            self.session.mark(markups)

    def _take(self, result: MeasuredField | SurveyFigures) -> None:
        if isinstance(result, MeasuredField):
            self._fresh = True
            self._show_field(result)
            self.choices.refresh(result.phase)
        else:
            self._drop_if_stale()
            self._show_figures(result)

    def _say(self, remark: str) -> None:
        self.remark.setText(remark)
        self._remarks.setVisible(bool(remark))

    def _drop_if_stale(self) -> None:
        if not self._fresh:
            self._show_field(None)

    def _show_field(self, found: MeasuredField | None) -> None:
        self.picture.show_found(found)
        self.pages.show_field(found)
        self.choices.show_threshold(found.threshold if found else None)

    def _show_figures(self, figures: SurveyFigures | None) -> None:
        self.pages.show_figures(figures)
        self._say("\n".join(figures.remarks) if figures else "")
        briefs, images = figures.briefs if figures else {}, self.stage.images
        self._listed = list(briefs)
        if figures or not self.active or not self.buttons.isEnabled():
            images.show_notes([briefs.get(frame.key, "") for frame in images.frames])
        if figures and (question := self.choices.question):
            self.report_page.offer_limits(question.key, figures.limitable)
        if figures and figures.problems:
            self.tab.status.report("", figures.problems)
