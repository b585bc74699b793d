"""Which columns or pixels tell the classes apart."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from sparsegui import engine
from sparsegui.analysis.collections.selection.settings import METHODS, SelectSettings
from sparsegui.files.provenance import Provenance
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.tabs.collections.choice import CollectionChoice
from sparsegui.gui.tabs.collections.step import CollectionStep
from sparsegui.gui.tabs.steps import SteppedTab
from sparsegui.gui.widgets.browser import Browser
from sparsegui.gui.widgets.charts import LineChart, Series
from sparsegui.gui.widgets.controls import Legend, button, headline, main_button
from sparsegui.gui.widgets.layout import Pages, column
from sparsegui.gui.widgets.maps import HeatMap
from sparsegui.gui.widgets.table_view import TableView
from sparsegui.imaging.colours import DISTINCT


class SelectStep(CollectionStep):
    title = "Select features"

    def __init__(self, tab: SteppedTab, source: CollectionChoice, browser: Browser) -> None:
        super().__init__(tab, source, browser)
        self.found: engine.Selection | None = None
        self.form, self.headline, legend = SettingsForm(SelectSettings), headline(1.2), Legend()
        self.ranking, self.best = TableView("Ranking"), TableView("Best of each ranking")
        self.heat = HeatMap("Each pixel's rank: yellow is best", "x", "y", square=True)
        self.curve = LineChart("Unseen samples classified rightly, %", "Features")
        self.objective = LineChart("What the paper's method minimises", "Step", first=1)
        legend.show_entries(list(zip(METHODS.values(), DISTINCT, strict=False)))
        legend.setWordWrap(True)
        self.pages = Pages()
        self.pages.addTab(column((self.heat, 2), (self.ranking, 1)), "Ranking")
        self.pages.addTab(column((self.curve, 2), legend, (self.best, 1)), "Accuracy")
        self.pages.addTab(self.objective, "Progress")
        column(self.headline, (self.pages, 100), None, on=self)
        self.rank_button = main_button(
            "Rank features", "Rank them in four ways, and test each.", self.rank
        )
        self.save_button = button(
            "Export kept columns…", "Save the samples with only those (Ctrl+S).", self.save
        )
        self.choices, self.buttons = column(self.form), column(self.rank_button, self.save_button)
        self.form.changed.connect(self.refresh)

    def refresh(self) -> None:
        """Which ranking is shown, and how much of it is kept, need no new work."""
        settings, shown = self.form.value(), self.source.shown
        if self.is_outdated((id(shown), settings.splits, settings.alpha, settings.beta)):
            self.found = None
            self.runner.cancel()
        self.rank_button.setEnabled(shown is not None)
        self.show_collection()
        self._show(self.found)

    def rank(self) -> None:
        if not (shown := self.source.shown):
            return
        settings = self.form.value()

        self.tab.status.show_note("")
        self.runner.run(lambda part: engine.select_in(shown, settings, part), self._show)

    def save(self) -> None:
        if (found := self.found) and (shown := self.source.shown):
            table = partial(engine.chosen_table, shown, found.chosen(self.form.value()))
            self.export_table("kept columns.csv", table)

    def provenance(self) -> Callable[[], Provenance]:
        settings = self.form.value()
        return self.made_by("select", settings, picked=self.found and self.found.method(settings))

    def _show(self, found: engine.Selection | None) -> None:
        self.found, shown, settings = found, self.source.shown, self.form.value()
        self.save_button.setEnabled(found is not None)
        self.pages.setVisible(found is not None)
        if not (found and shown):
            self.headline.setText("Press Rank features to see what tells the classes apart.")
            return
        method, pictures = found.method(settings), not shown.samples.columns
        self.headline.setText(found.summary(settings))
        self.ranking.show_table(engine.ranking_table(shown, found, settings))
        self.best.show_table(engine.best_table(found))
        self.heat.setVisible(pictures)
        self.heat.show_values(engine.rank_picture(found.rankings[method]) if pictures else None)
        curves = zip(found.accuracies.items(), DISTINCT, strict=False)
        series = [Series(METHODS[key], 100 * at.mean(axis=0), rgb) for (key, at), rgb in curves]
        self.curve.show_series(series, found.counts)
        self.objective.show_series([Series("Objective", np.array(found.objectives), DISTINCT[0])])
