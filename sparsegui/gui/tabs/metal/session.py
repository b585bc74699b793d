"""The strokes with their history, and the study that follows from them."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from sparsegui import engine
from sparsegui.analysis.metallography.mapping.painting import Painting, check_shape
from sparsegui.analysis.metallography.mapping.work import PhaseWork
from sparsegui.analysis.metallography.markup import Markup
from sparsegui.analysis.metallography.questions import MAP
from sparsegui.analysis.metallography.settings import MapSettings
from sparsegui.errors import InputError
from sparsegui.files.images.reader import ImageRef
from sparsegui.gui.tabs.metal.stage import Stage
from sparsegui.gui.widgets.brush_tools import UndoStack
from sparsegui.imaging.identity import FrameKey, PictureId

START = PhaseWork(Painting().with_phase("Phase 1").with_phase("Phase 2"))
Markups = Mapping[FrameKey, Markup]


class PaintSession(QObject):
    """Every edit can be undone: also a crop, a scale, a correction, and opening another model."""

    changed = Signal()
    replaced = Signal()  # before another model, or none, is opened

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._stage = stage
        self.work = self.saved = START
        self.markups: Markups = {}
        self.history = UndoStack[tuple[PhaseWork, Markups]]()
        self._latest: engine.PhaseStudy | None = None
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

    def study(self) -> Callable[[], engine.PhaseStudy]:
        """For a job to call: the study of the work as it is now."""
        work = self.work

        def find() -> engine.PhaseStudy:
            with self._lock:
                if self._latest is None or self._latest.work is not work:
                    self._latest = engine.PhaseStudy(work, self._latest)
                return self._latest

        return find

    @property
    def missing(self) -> list[FrameKey]:
        return [key for key in self.painting.layers if not key[0].exists()]

    @property
    def handwork(self) -> PhaseWork:
        return PhaseWork(self.painting, adjustments=self.work.adjustments)

    @handwork.setter
    def handwork(self, work: PhaseWork) -> None:
        self._set(work)

    @property
    def settings(self) -> MapSettings:
        return self.work.settings

    @settings.setter
    def settings(self, settings: MapSettings) -> None:
        self._set(replace(self.work, settings=settings))

    @property
    def learned(self) -> engine.PhaseModel | None:
        study = self._latest
        return self.work.model or (study.finished if study and study.work is self.work else None)

    @learned.setter
    def learned(self, model: engine.PhaseModel | None) -> None:
        if model and set(model.phases) <= set(self.painting.phases):
            self._set(replace(self.work, model=model))

    @property
    def drawn(self) -> list[tuple[Path, int, Markup]]:
        return [(*key, each) for key, each in self.markups.items()]

    @drawn.setter
    def drawn(self, entries: list[tuple[Path, int, Markup]]) -> None:
        self.markups = {(path, page): each for path, page, each in entries}

    @property
    def markup(self) -> Markup:
        """That of the field on show, unless it was drawn on another picture."""
        field, shown = self._stage.field, self._stage.shown
        return self.markup_for(field.key, shown.picture.identity) if field and shown else Markup()

    def markup_for(self, key: FrameKey, picture: PictureId) -> Markup:
        own = self.markups.get(key, Markup())
        return own if own.picture and own.picture.matches(picture) else Markup(picture)

    def mark(self, markups: Markups) -> None:
        """An empty one is removed."""
        self.history.record((self.work, self.markups))
        self.markups = {key: each for key, each in {**self.markups, **markups}.items() if each}
        self.changed.emit()

    @property
    def held_back(self) -> str | None:
        """The name of the image on show, if any of the work on it was made for another picture."""
        field, shown = self._stage.field, self._stage.shown
        if not (field and shown):
            return None
        layer = self.painting.layers.get(field.key)
        painted = layer and not layer.picture.matches(shown.picture.identity)
        marked = field.key in self.markups and not self.markup
        adjusted = self._stage.adjustment != field.adjustment
        return field.name if painted or marked or adjusted else None

    def use_held_back(self) -> None:
        field, shown, painting = self._stage.field, self._stage.shown, self.painting
        if not (field and shown):
            return
        now, layer = shown.picture.identity, painting.layers.get(field.key)
        if layer:
            check_shape(layer, shown.shape, field.name)
            painting = painting.with_layer(field.key, replace(layer, picture=now, copy=None))
        adjustments = {**self.work.adjustments, field.key: replace(field.adjustment, picture=now)}
        markups = {
            key: replace(at, picture=now) if key == field.key else at
            for key, at in self.markups.items()
        }
        self._record(PhaseWork(painting, self.settings, None, adjustments), markups)

    def paint(self, painting: Painting) -> None:
        """Naming or adding a phase changes nothing that a model has learned."""
        model = self.work.model if painting.layers is self.painting.layers else None
        model = model and model.renamed(painting.phases)
        self._record(replace(self.work, painting=painting, model=model))

    def configure(self, settings: MapSettings) -> None:
        if settings != self.work.settings:
            self._record(replace(self.work, settings=settings, model=None))

    def open(self, work: PhaseWork) -> None:
        self.replaced.emit()
        painted = work.painting.layers
        others = {key: each for key, each in self.work.adjustments.items() if key not in painted}
        # Points that were counted name the phases of the model that is put away.
        markups = {key: kept for key, at in self.markups.items() if (kept := at.without(MAP))}
        self._record(replace(work, adjustments={**others, **work.adjustments}), markups)
        self.saved = self.work

    def step(self, forward: bool) -> None:
        """Undo or redo, and turn to the image that changes, if it is only one."""
        now = before, markups = self.work, self.markups
        if (stepped := self.history.step(now, forward)) is not now:
            work, self.markups = stepped
            self._set(work)
            changed = _differing(before.painting.layers, self.painting.layers)
            changed |= _differing(before.adjustments, self.work.adjustments)
            changed |= _differing(markups, self.markups)
            if len(changed) == 1:
                self._stage.turn_to(changed.pop())

    def _record(self, work: PhaseWork, markups: Markups | None = None) -> None:
        self.history.record((self.work, self.markups))
        self.markups = self.markups if markups is None else markups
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
            if (field.frame.path.name, field.frame.page) == (lost[0].name, lost[1])
            and field.key not in self.painting.layers
            and _shows(field.frame, self.painting.layers[lost].picture)
        }
        if places:
            was_saved, self.work = self.work is self.saved, self.work.moved(places)
            self.saved = self.work if was_saved else self.saved
        return bool(places)


def _differing(
    first: Mapping[FrameKey, object], second: Mapping[FrameKey, object]
) -> set[FrameKey]:
    return {key for key in (*first, *second) if first.get(key) != second.get(key)}


def _shows(frame: ImageRef, picture: PictureId) -> bool:
    with suppress(InputError):
        return frame.shows(picture)
    return False
