"""The page that tests every classifier on the same random splits."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from PySide6.QtWidgets import QWidget

from sparsegui import engine
from sparsegui.analysis.collections.classification.settings import ClassifySettings, SplitSettings
from sparsegui.files.provenance import Provenance
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.tabs.collections.choice import CollectionChoice
from sparsegui.gui.widgets.controls import button
from sparsegui.gui.widgets.layout import column
from sparsegui.gui.widgets.table_view import TableView
from sparsegui.progress import Progress
from sparsegui.tables import Table


class Comparing(QWidget):
    def __init__(self, source: CollectionChoice, settings: Callable[[], ClassifySettings]) -> None:
        super().__init__()
        self._source, self._settings, self.runner = source, settings, JobRunner(self)
        self.provenance: Provenance = {}
        self.form, self.table = SettingsForm(SplitSettings), TableView("Methods")
        self.button = button(
            "Compare methods", "Test every method on the same random splits.", self._compare
        )
        column(self.form, self.button, (self.table, 1), on=self)
        self.table.hint = "Each method's accuracy appears here."
        self.form.changed.connect(self.clear)

    def clear(self) -> None:
        self.runner.cancel()
        self.table.show_table()

    def _compare(self) -> None:
        if not (shown := self._source.shown):
            return
        collection, settings, splits = shown, self._settings(), self.form.value()
        self.provenance = collection.provenance("classify evaluate", settings, splits)

        def job(progress: Progress) -> Iterator[Table]:
            (rows, names), trials = collection.labelled(), []
            samples = collection.samples.take(rows)
            for each in engine.compare_classifiers(samples, names, settings, splits, progress):
                trials.append(each)
                yield engine.trial_table(trials)

        self.table.show_table()
        self.runner.stream(job, self.table.show_table)
