"""Runs a learner, draws its error as it goes, and hands over what it has when it ends."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sparsegui import engine
from sparsegui.analysis.dictionaries.settings import METHODS, LearningSettings
from sparsegui.arrays import Box
from sparsegui.files.images.reader import ImageRef
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.widgets.charts import LineChart, Series
from sparsegui.gui.widgets.controls import label
from sparsegui.gui.widgets.layout import column
from sparsegui.imaging.colours import DISTINCT
from sparsegui.names import first_and_more
from sparsegui.progress import Progress
from sparsegui.sparse.dictionary import Dictionary

NAMED_IMAGES = 8


class LearningPage(QWidget):
    advanced = Signal(object)  # the dictionary after a round
    ended = Signal(object, str, str)  # the dictionary, a name for it, and how learning ended

    def __init__(self) -> None:
        super().__init__()
        self.latest: engine.Learned | None = None  # of the learning under way
        self._name = ""
        self.runner = JobRunner(self)
        self.runner.busy_changed.connect(self._hand_over)
        self.origin = label(wrap=True)
        self.errors = LineChart("Error in grey levels", "Round", first=1)
        column(self.origin, (self.errors, 1), on=self, margin=2)

    def start(
        self, frames: Sequence[ImageRef], settings: LearningSettings, region: Box | None
    ) -> None:
        def job(progress: Progress) -> Iterator[engine.Learned]:
            current = [each.refreshed() for each in frames]
            return engine.learn_from_files(current, settings, region, progress)

        self._name = f"Learned by {METHODS[settings.method].split(' (')[0]}"
        self.runner.stream(job, self._advance)

    def show_record(self, dictionary: Dictionary | None) -> None:
        """What the dictionary records of how it was learned."""
        record = dictionary.provenance if dictionary else {}
        errors, images = (
            value if isinstance(value := record.get(key), list) else []
            for key in ("errors", "images")
        )
        text = "This dictionary has no record of its learning." if dictionary else ""
        if images:
            names = first_and_more([*map(str, images)], NAMED_IMAGES)
            text = f"Learned from {record.get('patches')} patches of: {names}."
        self.origin.setText(text)
        self.errors.show_series([Series("Error", np.array(errors, float), DISTINCT[1])])

    def _advance(self, learned: engine.Learned) -> None:
        self.latest = learned
        self.advanced.emit(learned.dictionary)
        self.show_record(learned.dictionary)

    def _hand_over(self, busy: bool) -> None:
        if not busy and (learned := self.latest):
            self.latest = None
            self.ended.emit(learned.dictionary, self._name, learned.summary)
