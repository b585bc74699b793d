"""Sorting the collection into groups."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from sparsegui import engine
from sparsegui.analysis.collections.clustering.settings import ClusterSettings
from sparsegui.files.provenance import Provenance
from sparsegui.gui import dialogs
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.tabs.base import main_button
from sparsegui.gui.tabs.collections.cells import by_class, cell_of
from sparsegui.gui.tabs.collections.choice import CollectionChoice
from sparsegui.gui.tabs.collections.step import CollectionStep
from sparsegui.gui.tabs.steps import SteppedTab
from sparsegui.gui.widgets.browser import Browser
from sparsegui.gui.widgets.controls import button, headline, label
from sparsegui.gui.widgets.layout import column, small_buttons
from sparsegui.gui.widgets.maps import HeatMap
from sparsegui.progress import Progress


class ClusterStep(CollectionStep):
    title = "Cluster"

    def __init__(self, tab: SteppedTab, source: CollectionChoice, browser: Browser) -> None:
        super().__init__(tab, source, browser)
        self.found: engine.Grouping | None = None
        self.copier = self.watched_runner()
        self.form, self.headline = SettingsForm(ClusterSettings), headline(1.2)
        self.remark = label(wrap=True)
        self.memberships = HeatMap("Membership: yellow is full", "Samples, group by group", "Group")
        column(self.headline, (self.memberships, 1), self.remark, on=self)
        self.group_button = main_button("Make groups", "Sort the samples into groups.", self.group)
        self.table_button = button("Table…", "Save each sample's group as CSV (Ctrl+S).", self.save)
        self.copy_button = button(
            "Copy into folders…", "A folder a group. The originals stay.", self.copy
        )
        self.choices = column(self.form)
        self.buttons = column(self.group_button, small_buttons(self.table_button, self.copy_button))
        self.form.changed.connect(self.refresh)

    def refresh(self) -> None:
        if self.is_outdated((id(self.source.shown), self.form.value())):
            self.found = None
            self.runner.cancel()
        self._show(self.found)

    def group(self) -> None:
        if not (shown := self.source.shown):
            return
        settings = self.form.value()

        def job(progress: Progress) -> engine.Grouping:
            return engine.cluster(shown.collection.samples, settings, progress)

        self.tab.status.show_note("")
        self.runner.run(job, self._show)

    def look_at(self, number: int) -> None:
        if (found := self.found) and (shown := self.source.shown):
            share, group = found.strengths[number], found.labels[number]
            self.remark.setText(f"{shown.collection.names[number]}: {share:.0%} in group {group}")

    def save(self) -> None:
        if self.found and self.source.shown:
            table = partial(engine.group_table, self.source.shown.collection, self.found)
            self.export_table("groups.csv", table)

    def copy(self) -> None:
        found, shown, provenance = self.found, self.source.shown, self.provenance()
        if not (found and shown) or self.copier.busy:
            return
        if folder := dialogs.ask_folder(self, "An empty folder for the copies"):

            def job(progress: Progress) -> None:
                engine.copy_groups(shown.collection, found, folder, provenance(), progress)

            self.copier.run(job, lambda _: self.tab.status.show_note(f"Copied into {folder}."))

    def provenance(self) -> Callable[[], Provenance]:
        return self.made_by("cluster", self.form.value(), self.found and self.found.features)

    def _show(self, found: engine.Grouping | None) -> None:
        self.found, shown = found, self.source.shown
        self.group_button.setEnabled(shown is not None)
        self.table_button.setEnabled(found is not None)
        self.copy_button.setEnabled(bool(found and shown and shown.collection.frames))
        self.headline.setText(str(found or "Choose how many groups, and press Make groups."))
        self.remark.setText("")
        if not (found and shown):
            self.memberships.show_values(None)
            self.show_groups(by_class(shown))
            return
        groups = [found.members(group) for group in range(found.memberships.shape[1])]
        self.memberships.show_values(found.memberships[np.concatenate(groups)].T)
        cells = ([cell_of(shown, row) for row in rows.tolist()] for rows in groups)
        self.show_groups([(f"Group {at}", each) for at, each in enumerate(cells)])
