"""One collection, one browser, and four tasks."""

from collections.abc import Callable
from pathlib import Path

from sparsegui.bundled import resource
from sparsegui.files import INDEX_SUFFIX, MODEL_SUFFIX
from sparsegui.files.provenance import Provenance
from sparsegui.gui.tabs.collections.classify_step import ClassifyStep
from sparsegui.gui.tabs.collections.cluster_step import ClusterStep
from sparsegui.gui.tabs.collections.search_step import SearchStep
from sparsegui.gui.tabs.collections.select_step import SelectStep
from sparsegui.gui.tabs.collections.source import Source
from sparsegui.gui.tabs.collections.step import CollectionStep
from sparsegui.gui.tabs.steps import SteppedTab
from sparsegui.gui.widgets.browser import Browser
from sparsegui.gui.widgets.controls import button
from sparsegui.gui.widgets.layout import column, splitter
from sparsegui.gui.widgets.status import first_of
from sparsegui.gui.widgets.welcome import Welcome
from sparsegui.workflows.project.state import CollectionsState

SAMPLE = resource("samples", "particles")
SAMPLE_QUERY = SAMPLE / "stars" / "synthetic 1.jpg", 0
SAMPLE_GROUPS = 5
WHAT_TO_DROP = (
    "A folder of images, with a sub-folder a class if they have classes; a CSV table; or a .mat or "
    ".npz matrix. Then choose a task above."
)


class CollectionsTab(SteppedTab):
    def __init__(self) -> None:
        super().__init__()
        self.source, self.browser = Source(), Browser()
        shared = self, self.source, self.browser
        self.classify, self.select = ClassifyStep(*shared), SelectStep(*shared)
        self.search, self.cluster = SearchStep(*shared), ClusterStep(*shared)
        self._tasks = self.classify, self.select, self.search, self.cluster
        self.set_steps(self._tasks)
        self._once_read: Callable[[], object] | None = None
        self.sample_button = button(
            "Try a sample", "Synthetic particles of five shapes.", self.try_sample
        )
        folder = button(
            "Open folder…", "Choose a folder of images.", self.source.folder_button.click
        )
        table = button("Open table…", "Choose a table or matrix.", self.source.table_button.click)
        self.arrange(
            column(self.source, *(step.choices for step in self.steps), None),
            [step.buttons for step in self.steps],
            Welcome("Drop a collection here", WHAT_TO_DROP, folder, table, self.sample_button),
            splitter((self.browser, 6), (column(*((step, 1) for step in self.steps)), 5)),
            above=[self.bar],
        )
        self.status.watch(self.source.runner)
        self.source.opened.connect(self.opened)
        self.source.changed.connect(self._source_changed)
        self.browser.chosen.connect(lambda number: self.task.look_at(number))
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
        elif INDEX_SUFFIX in saved:
            self.go_to(self.search)
            self.search.open_index(saved[INDEX_SUFFIX])
            self.opened.emit([saved[INDEX_SUFFIX]])
        elif paths:
            self.task.open_files(paths)

    def try_sample(self) -> None:
        self.cluster.form.editors["groups"].setValue(SAMPLE_GROUPS)
        self.search.restore(paths := [SAMPLE], None, SAMPLE_QUERY)
        self.source.open(paths)
        starts = self.classify.train, self.select.rank, None, self.cluster.group
        self._once_read = starts[self.bar.currentIndex()]

    def refresh(self) -> None:
        super().refresh()
        self.show_work(self.task.has_work)
        if self.task.needs_collection:
            self.source.need()

    def running(self) -> list[str]:
        return ["copying the groups"] * self.cluster.copier.busy + ["indexing"] * (
            self.search.indexer.busy and self.search.catalogue is None
        )

    def state(self) -> CollectionsState:
        return CollectionsState(
            self.source.paths,
            self.source.label,
            self.classify.model,
            self.search.index_path,
            self.classify.form.value(),
            self.classify.comparing.form.value(),
            self.select.form.value(),
            self.search.form.last_valid(),
            self.cluster.form.value(),
            self.search.query,
            self.bar.currentIndex(),
        )

    def restore(self, state: CollectionsState) -> None:
        self.classify.form.set_value(state.classifying)
        self.classify.comparing.form.set_value(state.splits)
        self.select.form.set_value(state.selecting)
        self.search.form.set_value(state.searching)
        self.cluster.form.set_value(state.clustering)
        self.classify.use(state.model)
        self.bar.setCurrentIndex(state.step)
        self.search.restore(state.paths, state.index, state.query)
        self.source.open(state.paths, state.label)

    def provenance(self) -> Callable[[], Provenance]:
        return self.task.provenance()

    def _source_changed(self) -> None:
        start, self._once_read = self._once_read, None
        self.refresh()
        if found := self.source.shown and self.source.shown.collection:
            notes = " ".join([*found.notes[:4], *found.class_notes() * any(found.labels)])
            if found.problems:
                self.status.show_error(
                    f"Left out {first_of(found.problems, 'were left out')} {notes}"
                )
            else:
                self.status.show_note(notes)
            if start:
                start()
