"""One collection, one view of its samples, and four tasks."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from sparsegui import engine
from sparsegui.analysis.collections.classification.settings import ClassifySettings, SplitSettings
from sparsegui.analysis.collections.clustering.settings import ClusterSettings
from sparsegui.analysis.collections.retrieval.settings import SearchSettings
from sparsegui.analysis.collections.selection.settings import SelectSettings
from sparsegui.bundled import resource
from sparsegui.files.table_choices import TableChoices
from sparsegui.gui.tabs.base import Host
from sparsegui.gui.tabs.collections.choice import CollectionChoice
from sparsegui.gui.tabs.collections.classify_step import ClassifyStep
from sparsegui.gui.tabs.collections.cluster_step import ClusterStep
from sparsegui.gui.tabs.collections.search_step import SearchStep
from sparsegui.gui.tabs.collections.select_step import SelectStep
from sparsegui.gui.tabs.collections.step import CollectionStep
from sparsegui.gui.tabs.state import kept, kept_form, kept_step
from sparsegui.gui.tabs.steps import SteppedTab
from sparsegui.gui.widgets.controls import button, folder_button, heading
from sparsegui.gui.widgets.layout import Pages, column, splitter
from sparsegui.imaging.identity import FrameKey
from sparsegui.saved import kinds
from sparsegui.saved.kinds import MODEL_SUFFIX

SAMPLE = resource("samples", "particles")
SAMPLE_QUERY = SAMPLE / "stars" / "synthetic 1.jpg", 0
WHAT_TO_DROP = (
    "A folder of images, with a sub-folder for each class if they have classes; a CSV or xlsx "
    "table; or a .mat or .npz matrix."
)


@dataclass(frozen=True)
class CollectionsState:
    """`label` is the class column, if the user chose it, and `index` the file that they named."""

    classifying: ClassifySettings = kept_form("classify.form")
    splits: SplitSettings = kept_form("classify.comparing.form")
    selecting: SelectSettings = kept_form("select.form")
    searching: SearchSettings = kept_form("search.form")
    clustering: ClusterSettings = kept_form("cluster.form")
    model: engine.ClassifierModel | None = kept("classify.model", "use")
    step: int = kept_step()
    label: str | None = kept("source.label")
    table: TableChoices = kept("source.choices")
    axes: tuple[str, ...] = kept("rows.scatter.axes", view=True)
    index: Path | None = kept("search.index_path")
    query: FrameKey | None = kept("search.query", view=True)
    paths: list[Path] = kept("paths", "reopen")


class CollectionsTab(SteppedTab):
    State = CollectionsState

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.source = CollectionChoice(self._indexed)
        self.browser, self.rows = self.source.view.browser, self.source.view.rows
        shared = self, self.source, self.browser
        self.classify, self.select = ClassifyStep(*shared), SelectStep(*shared)
        self.search, self.cluster = SearchStep(*shared), ClusterStep(*shared)
        self._tasks = self.classify, self.select, self.search, self.cluster
        self.set_steps(self._tasks)
        self._once_read: Callable[[], object] | None = None
        folder = folder_button("Open folder…", "A folder of images.", self.source.open)
        table = button("Open table…", "Choose a table or matrix.", self.source.table_button.click)
        sample = "Synthetic particles of five shapes."
        self.pages = Pages({"Samples": self.source.view, "As read": self.source.page})
        # Or a hidden bar would trap the Tab key. Qt takes None here, though its stubs do not.
        self.pages.setFocusProxy(cast(QWidget, None))
        self.pages.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.arrange_steps(
            column(
                self.source,
                heading("Settings"),
                *(step.choices for step in self.steps),
                None,
                self.fetch_button(),
            ),
            self.welcome("Drop a collection here", WHAT_TO_DROP, sample, folder, table),
            splitter((self.pages, 6), (self.stacked(), 5)),
        )
        self.status.watch(self.source.runner)
        self.source.opened.connect(self.opened)
        self.source.opened.connect(lambda: self.pages.setCurrentIndex(0))
        self.source.runner.failed.connect(self.source.refuse)  # after the status, to add to it
        self.source.refused.connect(self._refused)
        self.source.page.changed.connect(self._show_pages)
        self.source.runner.busy_changed.connect(self._reading)
        self.source.emptied.connect(lambda: self._reading(True))  # until a tick is read
        self.status.cancelled.connect(self.source.describe)
        for task in self._tasks:  # its results are among the samples
            task.runner.busy_changed.connect(lambda: self.pages.setCurrentIndex(0))
        self.source.changed.connect(self._source_changed)
        self.source.view.chosen.connect(lambda number: self.task.look_at(number))
        self.refresh()

    @property
    def task(self) -> CollectionStep:
        return self._tasks[self.bar.currentIndex()]

    def open_files(self, paths: list[Path]) -> None:
        saved = {path.suffix.lower(): path for path in paths}
        if MODEL_SUFFIX in saved:
            self.go_to(self.classify)
            self.classify.open_model(saved[MODEL_SUFFIX])
            self.opened.emit([saved[MODEL_SUFFIX]])
        elif kinds.INDEX.suffix in saved:
            self.go_to(self.search)
            self.search.open_index(saved[kinds.INDEX.suffix])
            self.opened.emit([saved[kinds.INDEX.suffix]])
        elif paths:
            self.task.open_files(paths)

    def try_sample(self) -> None:
        self.search.restore(paths := [SAMPLE], None, SAMPLE_QUERY)
        self.source.replace(paths)
        starts = self.classify.train, self.select.rank, None, self.cluster.group
        self._once_read = starts[self.bar.currentIndex()]

    def refresh(self) -> None:
        super().refresh()
        self.show_work(self.task.has_work)
        self._show_pages()
        self.source.lazy = not self.task.needs_collection
        if self.task.needs_collection:
            self.source.need()

    def running(self) -> dict[str, object]:
        indexing = self.search.indexer.busy and self.search.catalogue is None
        return {"copying the groups": self.cluster.copier.busy, "indexing": indexing}

    def inputs(self) -> list[Path]:
        shown = self.source.shown, self.classify.answered and self.classify.answered.shown
        return super().inputs() + [at for each in shown if each for at in each.files]

    def paths(self) -> list[Path]:
        return self.source.paths

    def reopen(self, paths: list[Path]) -> None:
        self.search.restore(paths, self.search.index_path, self.search.query)
        self.source.replace(paths, self.source.label, self.source.choices)

    def _indexed(self) -> Path | None:
        return self.search.catalogue.folder if self.search.catalogue else None

    def _show_pages(self) -> None:
        self.pages.tabBar().setVisible(self.source.page.sheet is not None)
        if self.source.page.sheet is None:
            self.pages.setCurrentIndex(0)

    def _reading(self, busy: bool) -> None:
        """Work that began now would be on the collection that is about to go."""
        for task in self._tasks:
            task.buttons.setEnabled(not (busy and task.needs_collection))

    def _refused(self, why: str, on_page: bool) -> None:
        self.status.show_error(why)
        if self.task.needs_collection:  # a folder may have waited for this attempt to end
            self.source.need()
        if on_page:
            self.pages.setCurrentWidget(self.source.page)

    def _source_changed(self) -> None:
        start, self._once_read = self._once_read, None
        self.refresh()
        if found := self.source.shown:
            notes = [*found.notes[:4], *(found.class_notes() if any(found.labels) else [])]
            self.status.report(" ".join(notes), found.problems)
            if start:
                start()
