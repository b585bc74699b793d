"""What the four tasks share: the collection, and the one browser."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from sparsegui.files.provenance import Provenance
from sparsegui.gui import dialogs
from sparsegui.gui.exports import Write
from sparsegui.gui.tabs.collections.source import Source
from sparsegui.gui.tabs.steps import Step, SteppedTab
from sparsegui.gui.widgets.browser import Browser, Group

if TYPE_CHECKING:
    pass


class CollectionStep(Step):
    """Only the active step fills the browser, and hears from it."""

    needs_collection = True

    def __init__(self, tab: SteppedTab, source: Source, browser: Browser) -> None:
        super().__init__(tab)
        self.source, self.browser = source, browser

    @property
    def has_work(self) -> bool:
        return bool(self.source.paths)

    def open_files(self, paths: list[Path]) -> None:
        self.source.open(paths)

    def look_at(self, number: int) -> None:
        """The thumbnail of this number was chosen."""

    def provenance(self) -> Callable[[], Provenance]:
        raise NotImplementedError

    def inputs(self) -> list[Path]:
        """The files that no export may replace."""
        return self.source.shown.collection.files if self.source.shown else []

    def show_groups(self, groups: list[Group]) -> None:
        if self.active:
            self.browser.show_groups(groups)

    def ask_and_write(
        self, name: str, write: Write, formats: Mapping[str, str] = dialogs.TABLE_FORMATS
    ) -> None:
        sources = self.inputs()

        def guarded(path: Path, provenance: Provenance) -> None:
            from sparsegui.workflows.inputs import protect_sources

            protect_sources(path, sources)
            write(path, provenance)

        if path := dialogs.ask_save_path(self, "Export", name, formats):
            self.tab.export_shown(path, guarded)
