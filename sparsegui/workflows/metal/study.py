"""One state of the strokes, with the model, maps and measurements that follow from it."""

import threading
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files import PASTED_PREFIX
from sparsegui.files.access import digest_of, replacing
from sparsegui.files.images.labels import write_labels
from sparsegui.files.images.model import PixelSize
from sparsegui.files.provenance import Provenance, fingerprint, provenance_of
from sparsegui.metallography.mapping.model import PhaseModel
from sparsegui.metallography.mapping.painting import Layer
from sparsegui.metallography.mapping.phase_map import PhaseMap, map_phases, overruled
from sparsegui.metallography.mapping.training import Samples, Source, Trainer, validated
from sparsegui.metallography.mapping.work import PhaseWork
from sparsegui.metallography.measuring.fields import Measurement, measure_field
from sparsegui.metallography.measuring.survey import Survey
from sparsegui.metallography.saving import save_phases
from sparsegui.metallography.settings import MeasureSettings
from sparsegui.progress import Progress, silent, span
from sparsegui.workflows.batches import each_of, require_some
from sparsegui.workflows.metal.fields import Field


@dataclass(frozen=True)
class Mapped:
    """A field's map, compressed, so that a folder of them fits in memory."""

    packed: bytes
    shape: tuple[int, int]
    pixel_size: PixelSize | None
    doubts: list[str]

    @property
    def labels(self) -> Array:
        return np.frombuffer(zlib.decompress(self.packed), np.uint8).reshape(self.shape)


class Study:
    """Each result is worked out when first asked for, from any thread.

    A study takes over what the `earlier` one measured. Strokes overrule the map where they lie.
    """

    def __init__(self, work: PhaseWork, earlier: "Study | None" = None) -> None:
        self.work = work
        self.notes: list[str] = []
        self._trainer: Trainer = earlier._trainer if earlier else Trainer()
        self._lock: threading.RLock = earlier._lock if earlier else threading.RLock()
        self._model = work.model
        self.finished: PhaseModel | None = None  # once learned from all strokes, and validated
        self._untested: Samples | None = None
        self._maps: dict[Field, Mapped] = {}
        self._measured: dict[tuple[Field, int, MeasureSettings], Measurement] = {}

    def model(self, progress: Progress = silent) -> PhaseModel:
        with self._lock:
            if self._model is None:
                self._model, self._untested = self._trainer.train(
                    self._layers(), self.work.painting.phases, self.work.settings, progress
                )
            return self._model

    def validated_model(self, progress: Progress = silent) -> PhaseModel:
        with self._lock:
            self._model = self.model(progress)
            if self._untested:
                self._model, self._untested = validated(self._model, self._untested, progress), None
            self.finished = None if self.notes else self._model
            return self._model

    def phase_map(self, field: Field, progress: Progress = silent) -> PhaseMap:
        with self._lock:
            model, field = self.model(progress), field.refreshed()
            tiles = self._trainer.tiles_of(field, model.reduction_for)
            found, micrograph = map_phases(tiles, model, progress), tiles.micrograph
        if layer := self.work.painting.layers.get(field.key):
            found = overruled(found, model, layer, field.name)
        self._maps[field] = Mapped(
            zlib.compress(found.labels.tobytes(), 1),
            micrograph.shape,
            micrograph.pixel_size,
            model.doubts_about(micrograph),
        )
        return found

    def mapped(self, field: Field, progress: Progress = silent) -> Mapped:
        if (field := field.refreshed()) not in self._maps:
            self.phase_map(field, progress)
        return self._maps[field]

    def measure(
        self, field: Field, phase: int, settings: MeasureSettings, progress: Progress = silent
    ) -> Measurement:
        if (key := (field.refreshed(), phase, settings)) not in self._measured:
            mapped, count = self.mapped(field, span(progress, 0, 0.8)), len(self.model().phases)
            self._measured[key] = measure_field(
                field.name,
                mapped.labels,
                count,
                phase,
                mapped.pixel_size,
                settings,
                span(progress, 0.8, 1),
            )
        return replace(self._measured[key], name=field.name)

    def doubts(self, fields: Iterable[Field]) -> list[str]:
        return [doubt for field in fields for doubt in self.mapped(field).doubts]

    def survey(
        self,
        fields: list[Field],
        phase: int,
        settings: MeasureSettings,
        progress: Progress,
        problems: list[str],
    ) -> tuple[dict[Field, Measurement], Survey]:
        names = self.model(progress).names
        measured = dict(
            each_of(
                fields,
                lambda each, part: self.measure(each, phase, settings, part),
                progress,
                problems,
            )
        )
        require_some(measured, problems)
        return measured, Survey(names, names[phase], settings, list(measured.values()))

    def save_map(self, field: Field, path: Path, progress: Progress = silent) -> None:
        mapped, model = self.mapped(field, progress), self.model()
        provenance = self.provenance([field])
        write_labels(path, mapped.labels, model.names, model.colours, mapped.pixel_size, provenance)

    def provenance(
        self, fields: Iterable[Field], phase: int = 0, measuring: MeasureSettings | None = None
    ) -> Provenance:
        """Of these fields' maps, or of what was measured on them."""
        model, layers = self.model(), self.work.painting.layers
        settings = model.settings.record() | {"model": model.fingerprint, "phases": model.names}
        settings |= measuring.record() | {"phase": model.names[phase]} if measuring else {}
        sources = (
            field.source()
            | ({"strokes": fingerprint(layers[field.key].raster())} if field.key in layers else {})
            for field in fields
        )
        return provenance_of("metal measure" if measuring else "metal map", settings, sources)

    def save(self, path: Path, progress: Progress = silent) -> list[str]:
        """The strokes are saved even if no model can be made of them. Returns notes."""
        model, notes = None, []
        try:
            model = self.validated_model(progress)
        except (InputError, MemoryError) as error:
            notes = [f"It holds the strokes, but no model yet. {error}"]
        save_phases(path, _with_pasted_kept(replace(self.work, model=model), path))
        return notes

    def _layers(self) -> dict[Source, Layer]:
        layers: dict[Source, Layer] = {}
        self.notes = []
        for key, layer in self.work.painting.layers.items():
            try:
                layers[Field.at(key, self.work.adjustments.get(key))] = layer
            except InputError as error:
                self.notes.append(f"{error} Its strokes are kept; add the image again to use them.")
        return layers


def _with_pasted_kept(work: PhaseWork, path: Path) -> PhaseWork:
    """A pasted image's file goes when the window closes, so it is copied beside the model."""
    places = {}
    for image, page in work.painting.layers:
        if image.parent.name.startswith(PASTED_PREFIX) and image.exists():
            copy = path.with_name(f"{path.stem} pasted {digest_of(image)[:8]}{image.suffix}")
            with replacing(copy) as stream:
                stream.write(image.read_bytes())
            places[image, page] = copy, page
    return work.moved(places)
