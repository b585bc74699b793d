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
from sparsegui.gui.tabs.collections.cells import cell_of
from sparsegui.gui.tabs.collections.choice import CollectionChoice
from sparsegui.gui.tabs.collections.listing import group_listing
from sparsegui.gui.tabs.collections.step import CollectionStep
from sparsegui.gui.tabs.steps import SteppedTab
from sparsegui.gui.widgets.browser import Browser
from sparsegui.gui.widgets.controls import button, headline, hint, label, main_button
from sparsegui.gui.widgets.layout import Pages, column, small_buttons
from sparsegui.gui.widgets.maps import HeatMap
from sparsegui.gui.widgets.table_view import EMPTY, TableView
from sparsegui.progress import Progress, span

MOST_DRAWN = 5000  # samples in the map of memberships
HOW_TO_READ = "A number has its median, and below that the range of the group's middle half."


class ClusterStep(CollectionStep):
    title = "Cluster"

    def __init__(self, tab: SteppedTab, source: CollectionChoice, browser: Browser) -> None:
        super().__init__(tab, source, browser)
        self.found: engine.Grouping | None = None
        self.profiles: engine.Profiles | None = None
        self.copier = self.watched_runner()
        self.form, self.headline = SettingsForm(ClusterSettings), headline(1.2)
        self.remark = label(wrap=True)
        self.memberships = HeatMap("Membership: yellow is full", "Samples, group by group", "Group")
        self.compared = TableView("Profiles")
        self.compared.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 8)
        self._key = hint(HOW_TO_READ)
        profiles = column((self.compared, 1), self._key)
        self.pages = Pages({"Profiles": profiles, "Membership": self.memberships})
        column(self.headline, self.remark, (self.pages, 100), None, on=self)
        self.group_button = main_button("Make groups", "Sort the samples into groups.", self.group)
        self.table_button = button(
            "Groups…", "Save each sample's group as CSV or xlsx (Ctrl+S).", self.save
        )
        self.profile_button = button(
            "Profiles…", "Save what each group is like as CSV or xlsx.", self.save_profiles
        )
        self.copy_button = button(
            "Copy into folders…", "One folder for each group. The originals stay.", self.copy
        )
        self.choices = column(self.form)
        self.buttons = column(
            self.group_button,
            small_buttons(self.table_button, self.profile_button),
            self.copy_button,
        )
        self.form.changed.connect(self.refresh)

    def refresh(self) -> None:
        if self.is_outdated((id(self.source.shown), self.form.value())):
            self.found = self.profiles = None
            self.runner.cancel()
        self._show()

    def group(self) -> None:
        if not (shown := self.source.shown):
            return
        settings = self.form.value()

        def job(progress: Progress) -> tuple[engine.Grouping, engine.Profiles]:
            found = engine.cluster(shown.samples, settings, span(progress, 0, 0.95))
            return found, engine.group_profiles(shown, found, span(progress, 0.95, 1))

        self.tab.status.show_note("")
        self.runner.run(job, self._take)

    def look_at(self, number: int) -> None:
        if (found := self.found) and (shown := self.source.shown):
            own, shares = found.labels[number], found.memberships[number]
            others = [at for at in np.argsort(-shares)[:3] if at != own and shares[at] >= 0.005]
            parts = (f"{shares[at]:.0%} in group {at}" for at in (own, *others))
            self.remark.setText(f"{shown.names[number]}: {', '.join(parts)}")

    def save_profiles(self) -> None:
        if profiles := self.profiles:
            self.export_table("profiles.csv", lambda: profiles.listed)

    def save(self) -> None:
        if self.found and self.source.shown:
            table = partial(engine.group_table, self.source.shown, self.found)
            self.export_table("groups.csv", table)

    def copy(self) -> None:
        found, shown, provenance = self.found, self.source.shown, self.provenance()
        if not (found and shown) or self.copier.busy:
            return
        if folder := dialogs.ask_folder(self, "An empty folder for the copies"):

            def job(progress: Progress) -> None:
                engine.copy_groups(shown, found, folder, provenance(), progress)

            self.copier.run(job, lambda _: self.tab.status.show_note(f"Copied into {folder}."))

    def provenance(self) -> Callable[[], Provenance]:
        return self.made_by(
            "cluster", self.form.value(), **self.found.record() if self.found else {}
        )

    def _take(self, result: tuple[engine.Grouping, engine.Profiles]) -> None:
        self.found, self.profiles = result
        self._show()

    def _show(self) -> None:
        found, shown = self.found, self.source.shown
        self.group_button.setEnabled(shown is not None)
        for each in (self.table_button, self.profile_button):
            each.setEnabled(found is not None)
        self.copy_button.setEnabled(bool(found and shown and shown.frames))
        self.headline.setText(str(found or "Press Make groups to sort them without classes."))
        self.remark.setText("")
        self._key.setVisible(bool(shown and shown.has_rows))
        self.pages.setVisible(found is not None)
        self.compared.show_table(self.profiles.compared("\n") if self.profiles else EMPTY)
        if not (found and shown):
            self.memberships.show_values(None)
            self.show_collection()
            return
        groups = [found.members(group) for group in range(found.count)]
        order = np.concatenate(groups)
        self.memberships.show_values(found.memberships[order[:: len(order) // MOST_DRAWN + 1]].T)
        if shown.has_rows:
            self.show_listing(group_listing(shown, found))
        else:
            cells = ([cell_of(shown, row) for row in rows.tolist()] for rows in groups)
            self.show_groups([(f"Group {at}", each) for at, each in enumerate(cells)])
