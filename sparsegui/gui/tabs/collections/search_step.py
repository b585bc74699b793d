"""Finding the folder's images that are most like a query."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.collections.retrieval.settings import SearchSettings
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files import DATA_SUFFIXES
from sparsegui.files.images.formats import SUFFIXES
from sparsegui.files.images.reader import ImageRef, frame_at
from sparsegui.files.provenance import Provenance
from sparsegui.gui import dialogs
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.picture import Picture, load_picture
from sparsegui.gui.tabs.collections.cells import short_name
from sparsegui.gui.tabs.collections.choice import CollectionChoice
from sparsegui.gui.tabs.collections.step import CollectionStep
from sparsegui.gui.tabs.steps import SteppedTab
from sparsegui.gui.widgets.browser import Browser, Cell
from sparsegui.gui.widgets.controls import button, headline, hint, main_button
from sparsegui.gui.widgets.image_view import ImageView, ViewLink
from sparsegui.gui.widgets.layout import column, small_buttons
from sparsegui.gui.widgets.table_view import EMPTY, TableView
from sparsegui.imaging.identity import FrameKey
from sparsegui.progress import Progress, reporting
from sparsegui.saved import kinds
from sparsegui.tables import Table

INVITATION = "Drop a picture to look for, or double-click one."
SHOWN_WITHOUT_QUERY = 60


@dataclass(frozen=True)
class ShownMatches:
    """`hits` are entries' numbers, their scores unless there is no query, and their thumbnails."""

    hits: list[tuple[int, float | None, Array | None]]
    query: Picture | None
    table: Table
    provenance: Provenance
    remark: str = ""


def find_matches(
    catalogue: engine.FolderIndex,
    query: FrameKey | None,
    settings: SearchSettings,
    progress: Progress,
) -> ShownMatches:
    if query is None:
        first = [(number, None) for number in range(len(catalogue.entries))[:SHOWN_WITHOUT_QUERY]]
        return ShownMatches(list(_pictured(catalogue, first, progress)), None, Table([], []), {})
    frame = frame_at(*query)
    matches = catalogue.matches(likeness := _likeness(catalogue, frame), settings)
    labels = {name: each.label for name, each in settings.declarations().items()}
    used = ", ".join(
        f"{labels[name].lower()} {at:.0%}" for name, at in likeness.used(settings).items() if at
    )
    return ShownMatches(
        list(_pictured(catalogue, matches, progress)),
        load_picture(frame),
        engine.match_table(catalogue, [(frame.name, matches)]),
        engine.search_provenance(catalogue, [frame], settings),
        " ".join([f"By {used}.", *engine.search_notes(catalogue, settings)]),
    )


def _pictured(
    catalogue: engine.FolderIndex, hits: Sequence[tuple[int, float | None]], progress: Progress
) -> Iterator[tuple[int, float | None, Array | None]]:
    for number, score in reporting(hits, progress, "Reading"):
        picture = None
        with suppress(InputError):
            picture = _thumbnail(frame_at(catalogue.path(number), catalogue.entries[number].page))
        yield number, score, picture


# Kept, so that a slider only weighs again.
@lru_cache(1)
def _likeness(catalogue: engine.FolderIndex, frame: ImageRef) -> engine.Similarities:
    return engine.similarities(catalogue, frame)


@lru_cache(512)
def _thumbnail(frame: ImageRef) -> Array:
    return engine.view_of_frame(frame)


class SearchStep(CollectionStep):
    """The index lives in `index_path` if the user has named one, and else in the cache."""

    title = "Search"
    needs_collection = False

    def __init__(self, tab: SteppedTab, source: CollectionChoice, browser: Browser) -> None:
        super().__init__(tab, source, browser)
        self.catalogue: engine.FolderIndex | None = None
        self.found: ShownMatches | None = None
        self.index_path: Path | None = None
        self.query: FrameKey | None = None
        self._paths: list[Path] = []
        self.indexer = self.watched_runner()
        self.form, self.headline = SettingsForm(SearchSettings), headline(1.2)
        self.view, self.table = ImageView(ViewLink(), "Query"), TableView("Matches")
        self.remark, self.view.hint = (
            hint(),
            "Your picture appears here, and those like it on the left.",
        )
        column(self.headline, self.remark, (self.view, 1), (self.table, 1), on=self)
        self.query_button = main_button(
            "Find like…", "Choose a picture, or drop one on the window.", self._ask_query, "search"
        )
        self.update_button = button(
            "Update", "Look for added, changed and removed files.", self.update_index
        )
        self.index_button = button(
            "Save index…", "Keep the index in a file of your own.", self._save_index
        )
        self.table_button = button("Table…", "Save the matches as CSV (Ctrl+S).", self.save)
        self.choices = column(self.form)
        self.buttons = column(
            self.query_button,
            small_buttons(self.update_button, self.index_button, self.table_button),
        )
        self.form.changed.connect(self._search)
        self.runner.failed.connect(lambda: self._show(None))
        browser.opened.connect(self._query_by)

    @property
    def folder(self) -> Path | None:
        paths = self.source.paths
        return paths[0] if len(paths) == 1 and not paths[0].is_file() else None

    def open_files(self, paths: list[Path]) -> None:
        if self.folder and paths[0].is_file() and paths[0].suffix.lower() not in DATA_SUFFIXES:
            self.ask((paths[0], 0))
        else:
            self.source.open(paths)

    def open_index(self, path: Path) -> None:
        def done(catalogue: engine.FolderIndex) -> None:
            self.restore([catalogue.folder], path, None)
            self.catalogue = catalogue
            self.source.open(self._paths)

        self.indexer.run(lambda progress: engine.load_index(path, progress), done)

    def restore(self, paths: list[Path], index_path: Path | None, query: FrameKey | None) -> None:
        """Before the source is given these `paths`."""
        self._paths, self.index_path, self.query, self.catalogue = paths, index_path, query, None

    def refresh(self) -> None:
        if self.source.paths is not self._paths:
            self.restore(self.source.paths, None, None)
            self.indexer.cancel()
        self._search()
        if self.active and not self.indexer.busy:
            self.update_index()

    def ask(self, query: FrameKey) -> None:
        """Answered at once, and again if the folder turns out to have changed."""
        self.query = query
        self.refresh()

    def update_index(self) -> None:
        if not (folder := self.folder):
            return
        earlier, path = self.catalogue, self.index_path

        def done(catalogue: engine.FolderIndex) -> None:
            if not earlier or catalogue.index is not earlier.index:
                self.catalogue = catalogue
                self._search()
            if self.active and (catalogue.problems or catalogue is self.catalogue):
                self.tab.status.report(catalogue.news, catalogue.problems)

        self.indexer.run(partial(engine.update_saved_index, folder, earlier, path), done)

    def save(self) -> None:
        if (found := self.found) and self.query:
            self.export_table("matches.csv", lambda: found.table)

    def provenance(self) -> Callable[[], Provenance]:
        return self.found.provenance.copy if self.found else dict

    def _search(self) -> None:
        catalogue, query = self.catalogue, self.query
        self.runner.cancel()
        self.buttons.setEnabled(self.folder is not None)
        self.index_button.setEnabled(catalogue is not None)
        if not (self.active and catalogue and (settings := self.tab.settings_in(self.form))):
            self._show(None)
            return

        self.runner.run(partial(find_matches, catalogue, query, settings), self._show)

    def _show(self, found: ShownMatches | None) -> None:
        self.found, picture = found, found.query if found else None
        text = f"Like {self.query[0].name}" if picture and self.query else INVITATION
        text = text if self.catalogue else "The folder's pictures are being looked through first."
        self.headline.setText(text if self.folder else "Searching needs one folder of images.")
        self.remark.setText(found.remark if found else "")
        self.view.show_whole(picture)
        self.table.show_table(found.table if found else EMPTY)
        self.table.setVisible(picture is not None)
        self.table.setColumnHidden(0, True)
        self.table_button.setEnabled(picture is not None)
        cells = []
        for rank, (number, score, thumbnail) in enumerate(found.hits if found else [], 1):
            name = self.catalogue.name(number) if self.catalogue else ""
            caption = short_name(name) if score is None else f"{rank}: {score:.2f}"
            cells.append(Cell(number, lambda each=thumbnail: each, caption, name))  # type: ignore[misc]
        self.show_groups([("", cells)])

    def _query_by(self, number: int) -> None:
        if self.active and self.catalogue:
            self.ask((self.catalogue.path(number), self.catalogue.entries[number].page))

    def _ask_query(self) -> None:
        if path := dialogs.ask_one(self, "Images", SUFFIXES):
            self.ask((path, 0))

    def _save_index(self) -> None:
        def saved(path: Path) -> None:
            if self.catalogue and self.catalogue.folder == folder:
                self.index_path = path

        if catalogue := self.catalogue:
            folder = catalogue.folder
            self.tab.keep(kinds.INDEX, folder.name, lambda: catalogue, saved)
