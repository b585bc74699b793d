"""What the four tasks share: the collection, and the one browser."""

from collections.abc import Callable
from pathlib import Path

from sparsegui.files.provenance import Provenance
from sparsegui.files.tables import save_table
from sparsegui.gui import dialogs
from sparsegui.gui.tabs.collections.choice import CollectionChoice
from sparsegui.gui.tabs.steps import Step, SteppedTab
from sparsegui.gui.widgets.browser import Browser, Group
from sparsegui.settings import Settings
from sparsegui.tables import Table


class CollectionStep(Step):
    """Only the active step fills the browser, and hears from it."""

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
        """The thumbnail of this number was chosen."""

    def show_groups(self, groups: list[Group]) -> None:
        if self.active:
            self.browser.show_groups(groups)

    def export_table(self, name: str, table: Callable[[], Table]) -> None:
        if path := dialogs.ask_save_path(self, "Export", name, dialogs.TABLE_FORMATS):
            self.tab.export_shown(path, lambda at, made: save_table(table(), at, made))

    def made_by(self, job: str, settings: Settings, picked: object) -> Callable[[], Provenance]:
        shown = self.source.shown
        return lambda: shown.collection.provenance(job, settings, picked=picked) if shown else {}
