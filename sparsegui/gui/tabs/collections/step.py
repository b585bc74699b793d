"""What the four tasks share: the collection, and the one browser."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sparsegui.arrays import Colour
from sparsegui.files.provenance import Provenance
from sparsegui.gui import dialogs
from sparsegui.gui.exports import Write
from sparsegui.gui.tabs.collections.source import Source
from sparsegui.gui.tabs.steps import Step, SteppedTab
from sparsegui.gui.widgets.browser import Browser, Cell, Group

if TYPE_CHECKING:
    from sparsegui.gui.tabs.collections.tasks import Shown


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


def cell_of(
    shown: "Shown", row: int, caption: str = "", remark: str = "", frame: Colour | None = None
) -> Cell:
    name = shown.collection.names[row]
    return Cell(
        row,
        partial(shown.picture, row),
        caption or short_name(name),
        f"{name} {remark}",
        frame,
    )


def short_name(name: str) -> str:
    return re.sub(r"\.[A-Za-z]{3,4}(?=$|, page)", "", name.rpartition("/")[2])


def grouped(titles: Iterable[str], cells: Iterable[Cell]) -> list[Group]:
    groups: dict[str, list[Cell]] = {}
    for title, cell in zip(titles, cells, strict=True):
        groups.setdefault(title or "No class", []).append(cell)
    return list(groups.items())


def by_class(shown: "Shown | None") -> list[Group]:
    labels = shown.collection.labels if shown else []
    return grouped(labels, (cell_of(shown, row) for row in range(len(labels)) if shown))
