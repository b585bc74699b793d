"""What the four tasks share: the collection, and the one browser."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from sparsegui.files.provenance import Provenance
from sparsegui.files.tables import save_table
from sparsegui.gui import dialogs
from sparsegui.gui.tabs.collections.cells import by_class
from sparsegui.gui.tabs.collections.choice import CollectionChoice
from sparsegui.gui.tabs.collections.listing import Listing
from sparsegui.gui.tabs.steps import Step, SteppedTab
from sparsegui.gui.widgets.browser import Browser, Group
from sparsegui.settings import Settings
from sparsegui.tables import Table


class CollectionStep(Step):
    """Only the active step shows its samples, and hears which is chosen."""

    needs_collection = True

    def __init__(self, tab: SteppedTab, source: CollectionChoice, browser: Browser) -> None:
        super().__init__(tab)
        self.source, self.browser = source, browser

    @property
    def has_work(self) -> bool:
        return bool(self.source.paths)

    def open_files(self, paths: list[Path]) -> None:
        self.source.open(paths)

    def look_at(self, number: int) -> None:
        """The thumbnail or row of this number was chosen."""

    def show_groups(self, groups: list[Group]) -> None:
        if self.active:
            self.source.view.show_groups(groups)

    def show_listing(self, listing: Listing) -> None:
        if self.active:
            self.source.view.show_listing(listing)

    def show_collection(self) -> None:
        """By its classes."""
        if (shown := self.source.shown) and shown.has_rows:
            self.show_listing(Listing(shown))
        else:
            self.show_groups(by_class(shown))

    def export_table(self, name: str, table: Callable[[], Table]) -> None:
        if path := dialogs.ask_save_path(self, "Export", name, dialogs.TABLE_FORMATS):
            self.tab.export_shown(path, lambda at, made: save_table(table(), at, made))

    def made_by(self, job: str, settings: Settings, **chosen: object) -> Callable[[], Provenance]:
        shown = self.source.shown
        return lambda: shown.provenance(job, settings, **chosen) if shown else {}
