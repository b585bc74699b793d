"""How the error depends on the measurements and the noise."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from sparsegui import engine
from sparsegui.analysis.change.settings import ChangeSettings, SweepSettings
from sparsegui.files.provenance import Provenance
from sparsegui.gui import dialogs
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.tabs.change.stack_choice import footage_of
from sparsegui.gui.tabs.change.steps import SimulateStep
from sparsegui.gui.tabs.steps import Step, SteppedTab
from sparsegui.gui.widgets.charts import LineChart, Series
from sparsegui.gui.widgets.controls import Legend, button, main_button
from sparsegui.gui.widgets.layout import column
from sparsegui.imaging.colours import DISTINCT
from sparsegui.progress import Progress

COLOURS = [DISTINCT[7], (135, 95, 220), *DISTINCT[:6]]  # the two references first
HEADROOM = 1.5  # times the error of "nothing changed": above that, nothing is of use


class SweepStep(Step):
    title = "Sweeps"

    def __init__(
        self, tab: SteppedTab, form: SettingsForm[ChangeSettings], simulate: SimulateStep
    ) -> None:
        super().__init__(tab)
        self._settings, self._simulate = form, simulate
        self._made: Provenance = {}
        self.form, self.legend = SettingsForm(SweepSettings), Legend()
        self.chart = LineChart("Error in grey levels", "Measurements")
        self.legend.setWordWrap(True)
        column((self.chart, 1), self.legend, on=self)
        self.sweep_button = main_button("Sweep", "Draw the curves.", self.sweep)
        self.save_button = button("Table…", "Save the curves as CSV (Ctrl+S).", self.save)
        self.choices, self.buttons = column(self.form), column(self.sweep_button, self.save_button)
        self.form.changed.connect(self.refresh)

    def refresh(self) -> None:
        if self.is_outdated(
            (id(self._simulate.paths), self._settings.last_valid(), self.form.value())
        ):
            self.runner.cancel()
            self._show(None)
        self.sweep_button.setEnabled(bool(self._simulate.paths))
        if self.active and self._simulate.paths and not self.chart.series:
            self.tab.status.show_note("Press Sweep.")

    def sweep(self) -> None:
        paths, stack, choice = self._simulate.paths, self._simulate.stack.number, self.form.value()
        if not (settings := self.tab.settings_in(self._settings)):
            return

        def job(progress: Progress) -> Iterator[tuple[engine.Sweep, Provenance]]:
            footage = footage_of(paths, stack, progress)
            made = engine.sweep_provenance(footage, settings, choice)
            sweeps = engine.sweep_footage(footage, settings, choice, progress)
            return ((each, made) for each in sweeps)

        self.tab.status.show_note("")
        self.runner.stream(job, self._show)

    def save(self) -> None:
        if self.chart.series and (
            path := dialogs.ask_save_path(self, "Export", "sweep.csv", dialogs.TABLE_FORMATS)
        ):
            self.chart.export(path)

    def provenance(self) -> Callable[[], Provenance]:
        return self._made.copy

    def _show(self, result: tuple[engine.Sweep, Provenance] | None) -> None:
        found, self._made = result or (None, {})
        curves = found.curves.items() if found else ()
        series = [
            Series(name, values, COLOURS[at], dashed=at < 2)
            for at, (name, values) in enumerate(curves)
        ]
        self.chart.set_positions(self.form.value().axis, 0, 1)
        self.chart.show_series(series, found.positions if found else None)
        if series and series[0].values[0]:
            self.chart.plotItem.setYRange(0, HEADROOM * series[0].values[0])
        self.legend.show_entries([(each.name, each.colour) for each in series])
        self.save_button.setEnabled(found is not None)
