"""The strokes with their history, and the study that follows from them."""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from sparsegui.gui.tabs.metal.stage import Stage
from sparsegui.metallography.adjustment import Adjustment
from sparsegui.metallography.mapping.painting import Painting
from sparsegui.metallography.mapping.work import PhaseWork
from sparsegui.metallography.settings import MapSettings

if TYPE_CHECKING:
    from sparsegui.workflows.metal.study import Study

START = PhaseWork(Painting().with_phase("Phase 1").with_phase("Phase 2"))


class Session(QObject):
    """Every edit can be undone, opening another model included."""

    changed = Signal()

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._stage = stage
        self.work = self.saved = START
        self.past: list[PhaseWork] = []
        self.future: list[PhaseWork] = []
        self._latest: Study | None = None
        self._lock = threading.Lock()
        stage.changed.connect(self._follow_stage)

    @property
    def painting(self) -> Painting:
        return self.work.painting

    @property
    def unsaved(self) -> bool:
        return bool(self.painting.layers) and self.work is not self.saved

    @property
    def ready(self) -> bool:
        return bool(self.work.model or self.painting.layers)

    def study(self) -> "Callable[[], Study]":
        """For a job to call: the study of the work as it is now."""
        work = self.work

        def find() -> "Study":
            from sparsegui.workflows.metal.study import Study

            with self._lock:
                if self._latest is None or self._latest.work is not work:
                    self._latest = Study(work, self._latest)
                return self._latest

        return find

    def paint(self, painting: Painting) -> None:
        self._record(PhaseWork(painting, self.work.settings))

    def configure(self, settings: MapSettings) -> None:
        if settings != self.work.settings:
            self._record(PhaseWork(self.painting, settings))

    def open(self, work: PhaseWork) -> None:
        self._stage.adjustments |= work.adjustments
        self._record(work)
        self.saved = self.work
        self._stage.adjust([])

    def undo(self) -> None:
        self._step(self.past, self.future)

    def redo(self) -> None:
        self._step(self.future, self.past)

    def _step(self, source: list[PhaseWork], target: list[PhaseWork]) -> None:
        if source:
            target.append(self.work)
            self._set(source.pop())

    def _record(self, work: PhaseWork) -> None:
        self.past.append(self.work)
        self.future.clear()
        self._set(work)

    def _set(self, work: PhaseWork) -> None:
        self.work = self._in_step(work)
        self.changed.emit()

    def _follow_stage(self) -> None:
        self.work = self._in_step(self.work)

    def _in_step(self, work: PhaseWork) -> PhaseWork:
        """With the stage's crops and scales, and with lost images found again by name."""
        layers, stage = work.painting.layers, self._stage
        lost = {(path.name, page): (path, page) for path, page in layers if not path.exists()}
        places = {
            lost[name]: field.key
            for field in (stage.fields if lost else [])
            if (name := (field.key[0].name, field.key[1])) in lost and field.key not in layers
        }
        if places:
            work = replace(work, painting=work.painting.moved(places))
        adjustments = {
            key: stage.adjustments.get(key, Adjustment()) for key in work.painting.layers
        }
        if adjustments != work.adjustments:
            work = replace(work, adjustments=adjustments, model=None)
        return work
