"""The strokes with their history, and the study that follows from them."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from sparsegui.errors import InputError
from sparsegui.files import Key
from sparsegui.files.access import digest_of
from sparsegui.gui.tabs.metal.stage import Stage
from sparsegui.metallography.mapping.painting import Painting
from sparsegui.metallography.mapping.work import PhaseWork
from sparsegui.metallography.settings import MapSettings

if TYPE_CHECKING:
    from sparsegui.files.images.reader import ImageRef
    from sparsegui.metallography.mapping.model import PhaseModel
    from sparsegui.workflows.metal.study import Study

START = PhaseWork(Painting().with_phase("Phase 1").with_phase("Phase 2"))


class Session(QObject):
    """Every edit can be undone: also a crop, a scale, and opening another model."""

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

    @property
    def missing(self) -> list[Key]:
        return [key for key in self.painting.layers if not key[0].exists()]

    @property
    def learned(self) -> "PhaseModel | None":
        study = self._latest
        return study.finished if study and study.work is self.work else None

    def paint(self, painting: Painting) -> None:
        """Naming or adding a phase changes nothing that a model has learned."""
        model = self.work.model if painting.layers is self.painting.layers else None
        self._record(
            replace(self.work, painting=painting, model=model and model.renamed(painting.phases))
        )

    def configure(self, settings: MapSettings) -> None:
        if settings != self.work.settings:
            self._record(replace(self.work, settings=settings, model=None))

    def open(self, work: PhaseWork) -> None:
        others = {
            key: each
            for key, each in self.work.adjustments.items()
            if key not in work.painting.layers
        }
        self._record(replace(work, adjustments={**others, **work.adjustments}))
        self.saved = self.work

    def restore(self, work: PhaseWork) -> None:
        """As a project had it: there is nothing to undo."""
        self._set(work)

    def undo(self) -> None:
        self._step(self.past, self.future)

    def redo(self) -> None:
        self._step(self.future, self.past)

    def _step(self, source: list[PhaseWork], target: list[PhaseWork]) -> None:
        """Turn to the image that changes, if it is only one."""
        if source:
            target.append(before := self.work)
            self._set(source.pop())
            changed = _differing(before.painting.layers, self.painting.layers)
            changed |= _differing(before.adjustments, self.work.adjustments)
            if len(changed) == 1:
                self._stage.turn_to(changed.pop())

    def _record(self, work: PhaseWork) -> None:
        self.past.append(self.work)
        self.future.clear()
        self._set(work)

    def _set(self, work: PhaseWork) -> None:
        self.work = work
        self._find_lost_images()
        self._stage.set_adjustments(self.work.adjustments)
        self.changed.emit()

    def _follow_stage(self) -> None:
        if changed := _differing(self.work.adjustments, self._stage.adjustments):
            model = None if changed & set(self.painting.layers) else self.work.model
            self._record(replace(self.work, adjustments=self._stage.adjustments, model=model))
        elif self._find_lost_images():
            self._set(self.work)

    def _find_lost_images(self) -> bool:
        """Among the listed ones, by name and content."""
        places = {
            lost: field.key
            for lost in self.missing
            for field in self._stage.fields
            if (field.frame.path.name, field.frame.pages[0]) == (lost[0].name, lost[1])
            and field.key not in self.painting.layers
            and _digest(field.frame) == self.painting.layers[lost].digest
        }
        if places:
            was_saved, self.work = self.work is self.saved, self.work.moved(places)
            self.saved = self.work if was_saved else self.saved
        return bool(places)


def _differing(first: Mapping[Key, object], second: Mapping[Key, object]) -> set[Key]:
    return {key for key in (*first, *second) if first.get(key) != second.get(key)}


@lru_cache(256)
def _digest(frame: "ImageRef") -> str | None:
    try:
        return digest_of(frame.path)
    except InputError:
        return None
