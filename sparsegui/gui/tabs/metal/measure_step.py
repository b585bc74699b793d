"""Fractions, particles and intercepts: of the field on show, and over all fields."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSignalBlocker

from sparsegui import engine
from sparsegui.analysis.metallography.settings import MeasureSettings
from sparsegui.errors import InputError
from sparsegui.gui import dialogs
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.pdf import write_pdf
from sparsegui.gui.tabs.base import BatchOffer, main_button
from sparsegui.gui.tabs.metal import phase_tasks as tasks
from sparsegui.gui.tabs.metal.phase_tasks import MeasuredField, SurveyFigures
from sparsegui.gui.tabs.metal.session import PaintSession
from sparsegui.gui.tabs.metal.stage import Stage
from sparsegui.gui.tabs.metal.step import MetalStep
from sparsegui.gui.tabs.steps import SteppedTab
from sparsegui.gui.widgets.charts import BarChart, Series
from sparsegui.gui.widgets.controls import Legend, check_box, drop_down, label, menu_button, swatch
from sparsegui.gui.widgets.layout import Pages, column, row, splitter
from sparsegui.gui.widgets.table_view import TableView
from sparsegui.progress import Progress

NO_MODEL = "There is no map to measure yet. Paint the phases, or open a model, under Map phases."
TABLES = {"summary": "Summary", "fields": "A row a field", "particles": "A row a particle"}


class MeasureStep(MetalStep):
    title = "Measure"

    def __init__(self, tab: SteppedTab, stage: Stage, session: PaintSession) -> None:
        super().__init__(tab, stage)
        self.session = session
        self.chosen: int | None = None  # the number of the phase that the user picked
        self._build()
        session.changed.connect(self.refresh)

    def refresh(self) -> None:
        self.runner.cancel()
        self._show_field(None)
        self._show_figures(None)
        self._fill_phases()
        field, fields, ready = self.stage.field, self.stage.fields, self.session.ready
        self.buttons.setEnabled(ready and field is not None)
        self.remark.setText("" if ready else NO_MODEL)
        if not (self.active and field and ready):
            return
        request = self.session.study(), self.chosen, self.form.value()

        def job(progress: Progress) -> Iterator[MeasuredField | SurveyFigures]:
            return tasks.measure(request[0](), field, fields, *request[1:], progress)

        self.runner.stream(job, self._take)

    def save(self) -> None:
        self._export("report", "phases.pdf", dialogs.REPORT_FORMATS)

    def save_table(self, kind: str) -> None:
        self._export(kind, f"{kind}.csv", dialogs.TABLE_FORMATS)

    def batch_offer(self) -> BatchOffer:
        ready, study = self.session.ready, self.session.study()
        number, settings = self.chosen, self.form.value()
        adjustments = self.adjustments()

        def recipe(size: float | None, progress: Progress) -> engine.MeasureRecipe:
            if not ready:
                raise InputError(
                    "There is no phase model yet; paint or open one under Metallography."
                )
            work = replace(study().work, model=(model := study().model(progress)))
            return engine.MeasureRecipe(work, model.place_of(number), settings, adjustments(size))

        phases = ", ".join(self.session.painting.names) if ready else "none painted yet"
        return BatchOffer([f"Phases: {phases}", *settings.changes()], recipe)

    def _export(self, kind: str, name: str, formats: dict[str, str]) -> None:
        def write(progress: Progress, problems: list[str]) -> None:
            phase = study().model(progress).place_of(number)
            exporting = {kind: path}, write_pdf, progress, problems
            engine.export_figures(study(), fields, phase, settings, *exporting)

        # The dialog takes the focus, which may complete an edit.
        if self.buttons.isEnabled() and (
            path := dialogs.ask_save_path(self, "Export", name, formats)
        ):
            study, fields = self.session.study(), self.stage.fields
            number, settings = self.chosen, self.form.value()
            self.export(path, write)

    def _build(self) -> None:
        self.view, self.legend = self.stage.new_view("Measured phases"), Legend()
        self.legend.setWordWrap(True)
        self.lines = pg.PlotCurveItem(connect="pairs", pen=pg.mkPen("w"))
        self.crossings = pg.ScatterPlotItem(size=5, pen=pg.mkPen("w"), brush=pg.mkBrush("k"))
        self.view.add(self.lines, 3)
        self.crossings.setParentItem(self.lines)
        self.summary, self.by_field = TableView("Summary"), TableView("Fields")
        self.sizes, self.remark = BarChart("Particle sizes", "Diameter"), label(wrap=True)
        overall = column((self.summary, 3), (self.sizes, 2))
        self.pages = Pages({"Over all fields": overall, "Field by field": self.by_field})
        picture = column((self.view, 1), self.legend)
        column((splitter((picture, 1), (self.pages, 1)), 1), self.remark, on=self)
        self.form = SettingsForm(MeasureSettings)
        self.phase_box = drop_down(
            "Measured phase", "The phase whose particles and intercepts are measured."
        )
        about_lines = "Every row and column is measured; a few are drawn."
        self.lines_box = check_box("Draw intercepts", about_lines, True, self.lines.setVisible)
        self.choices = column(row(label("Measure"), (self.phase_box, 1)), self.form, self.lines_box)
        self.report_button = main_button(
            "Report…", "Save a PDF report on every listed image.", self.save
        )
        tables = {f"{title}…": partial(self.save_table, kind) for kind, title in TABLES.items()}
        self.csv_button = menu_button("Table", "Save the figures as CSV or xlsx.", tables)
        self.buttons = column(self.report_button, self.csv_button)
        self.phase_box.currentIndexChanged.connect(self._choose_phase)
        self.form.changed.connect(self.refresh)

    def _fill_phases(self, measured: int | None = None) -> None:
        phases = self.session.painting.phases
        if self.chosen not in [phase.number for phase in phases]:
            self.chosen = None
        with QSignalBlocker(self.phase_box):
            self.phase_box.clear()
            for phase in phases:
                self.phase_box.addItem(swatch(phase.colour), phase.name, phase.number)
            wanted = self.chosen if measured is None else measured
            place = len(phases) - 1 if wanted is None else self.phase_box.findData(wanted)
            self.phase_box.setCurrentIndex(place)

    def _choose_phase(self) -> None:
        self.chosen = self.phase_box.currentData()
        self.tab.status.show_note("")
        self.refresh()

    def _take(self, result: MeasuredField | SurveyFigures) -> None:
        if isinstance(result, MeasuredField):
            self._show_field(result)
            self._fill_phases(result.phase)
        else:
            self._show_figures(result)

    def _show_field(self, lined: MeasuredField | None) -> None:
        self.view.overlay.show_picture(lined.phases if lined else None)
        self.legend.show_entries(lined.legend if lined else [])
        ends = lined.intercepts.segments.reshape(-1, 2) if lined else np.zeros((0, 2))
        self.lines.setData(ends[:, 0], ends[:, 1], connect="pairs")
        self.crossings.setData(pos=lined.intercepts.crossings if lined else ends)

    def _show_figures(self, figures: SurveyFigures | None) -> None:
        if figures is None:
            self.summary.show_table()
            self.by_field.show_table()
            self.sizes.show_series([])
            return
        self.summary.show_table(figures.summary)
        self.by_field.show_table(figures.by_field)
        width = figures.bin_width
        self.sizes.set_positions(f"Diameter, {figures.unit}", width / 2, width)
        self.sizes.show_series([Series("Particles", figures.histogram, figures.colour)])
        self.remark.setText(figures.remark)
        if figures.problems:
            self.tab.status.report("", figures.problems)
