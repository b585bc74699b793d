"""One state of the strokes, with the model and maps that follow from it."""

import threading
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from sparsegui.analysis.metallography.adjustment import Adjustment
from sparsegui.analysis.metallography.mapping.model import PhaseModel
from sparsegui.analysis.metallography.mapping.painting import Layer
from sparsegui.analysis.metallography.mapping.phase_map import PhaseMap, map_phases, overruled
from sparsegui.analysis.metallography.mapping.training import MicrographSource, Trainer
from sparsegui.analysis.metallography.mapping.validation import Trial, validated
from sparsegui.analysis.metallography.mapping.work import PhaseWork
from sparsegui.analysis.metallography.micrograph import Micrograph, prepare_micrograph
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files import PASTED_PREFIX
from sparsegui.files.access import digest_of
from sparsegui.files.images.labels import write_labels
from sparsegui.files.images.reader import decode_image
from sparsegui.files.images.writer import encode_image
from sparsegui.files.outputs import replacing
from sparsegui.files.provenance import Provenance, provenance_of
from sparsegui.fingerprints import fingerprint
from sparsegui.imaging.identity import FrameKey
from sparsegui.imaging.image import Image, PixelSize
from sparsegui.progress import Progress, silent
from sparsegui.saved import kinds
from sparsegui.workflows.metal.fields import Field

REPLACED = "is not the picture that was painted or calibrated, so that work is not applied to it."


@dataclass(frozen=True)
class CopiedField:
    """A painted picture as a saved model keeps it."""

    name: str
    encoded: bytes
    adjustment: Adjustment

    def load(self) -> Micrograph:
        return prepare_micrograph(decode_image(self.encoded), self.name, self.adjustment)


@dataclass(frozen=True)
class PackedMap:
    """A field's map, compressed, so that a folder of them fits in memory."""

    packed: bytes
    shape: tuple[int, int]
    pixel_size: PixelSize | None
    doubts: list[str]
    unlike: bool

    @property
    def labels(self) -> Array:
        return np.frombuffer(zlib.decompress(self.packed), np.uint8).reshape(self.shape)


class PhaseStudy:
    """Each result is worked out when first asked for, from any thread.

    A study takes over what the `earlier` one measured. Strokes overrule the map where they lie.
    """

    def __init__(self, work: PhaseWork, earlier: "PhaseStudy | None" = None) -> None:
        self.work = work
        self.notes: list[str] = []
        self._trainer: Trainer = earlier._trainer if earlier else Trainer()
        self._lock: threading.RLock = earlier._lock if earlier else threading.RLock()
        self._model = work.model
        self.finished: PhaseModel | None = None  # once learned from all strokes, and validated
        self._untested: Trial | None = None
        self._maps: dict[Field, PackedMap] = {}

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
        listed = field.adjustment
        with self._lock:
            model, field = self.model(progress), field.refreshed()
            tiles = self._trainer.tiles_for(field, model)
            found, micrograph = map_phases(tiles, model, progress), tiles.micrograph
        if layer := self._layer_on(field):
            found = overruled(found, model, layer, micrograph)
        doubts = found.doubts(field.name) + model.doubts_about(micrograph)
        if listed != field.adjustment or (field.key in self.work.painting.layers and not layer):
            doubts.append(f"{field.name} {REPLACED}")
        packed = zlib.compress(found.labels.tobytes(), 1)
        self._maps[field] = PackedMap(
            packed, micrograph.shape, micrograph.pixel_size, doubts, found.unlike
        )
        return found

    def mapped(self, field: Field, progress: Progress = silent) -> PackedMap:
        if (current := field.refreshed()) not in self._maps:
            self.phase_map(field, progress)
        return self._maps[current]

    def doubts(self, fields: Iterable[Field]) -> list[str]:
        return [doubt for field in fields for doubt in self.mapped(field).doubts]

    def save_map(self, field: Field, path: Path, progress: Progress = silent) -> None:
        mapped, model = self.mapped(field, progress), self.model()
        provenance = self.provenance([field])
        write_labels(path, mapped.labels, model.names, model.colours, mapped.pixel_size, provenance)

    def provenance(self, fields: Iterable[Field]) -> Provenance:
        model = self.model()
        settings = model.settings.record() | {"model": model.fingerprint, "phases": model.names}
        settings["used"] = model.used
        sources = (
            field.source()
            | ({"strokes": fingerprint(at.raster())} if (at := self._layer_on(field)) else {})
            for field in fields
        )
        return provenance_of("metal map", settings, sources)

    def save(self, path: Path, progress: Progress = silent) -> list[str]:
        """The strokes are saved even if no model can be made of them. Returns notes."""
        model, notes = None, []
        try:
            model = self.validated_model(progress)
        except (InputError, MemoryError) as error:
            notes = [f"It holds the strokes, but no model yet. {error}"]
        painting = self.work.painting
        for key, layer in painting.layers.items():
            with suppress(InputError):
                painting = painting.with_layer(key, _with_copy(self._field_at(key), layer))
        work = replace(self.work, painting=painting, model=model)
        kinds.PHASE_MODEL.save(path, _with_pasted_kept(work, path))
        return notes

    def _layers(self) -> dict[MicrographSource, Layer]:
        """Each with its own picture: from its file, or else the saved model's copy."""
        layers: dict[MicrographSource, Layer] = {}
        self.notes = []
        for key, layer in self.work.painting.layers.items():
            try:
                layers[self._field_at(key)] = layer
            except InputError as error:
                if layer.copy:
                    layers[CopiedField(f"{key[0].name}, page {key[1] + 1}", *layer.copy)] = layer
                else:
                    self.notes.append(f"{error} Its strokes are kept, but not used.")
        return layers

    def _field_at(self, key: FrameKey) -> Field:
        field = Field.at(key, self.work.adjustments.get(key))
        if not self._layer_on(field):
            raise InputError(f"{field.name} has changed since it was painted.")
        return field

    def _layer_on(self, field: Field) -> Layer | None:
        layer = self.work.painting.layers.get(field.key)
        return layer if layer and field.frame.shows(layer.picture) else None


def trained_study(path: Path, progress: Progress) -> PhaseStudy:
    """The study of a saved phase model, which is learned again from its strokes if need be."""
    study = PhaseStudy(kinds.PHASE_MODEL.load(path))
    try:
        study.validated_model(progress)
    except InputError as error:
        study.notes.append(str(error))
    if study.notes:
        raise InputError(f"{path}: it holds strokes but no model to use. {study.notes[0]}")
    return study


def copy_of(image: Image, micrograph: Micrograph, used: Adjustment) -> tuple[bytes, Adjustment]:
    """A picture without its tags, and the crop and scale that read it as this micrograph."""
    size = micrograph.pixel_size[0] if micrograph.pixel_size else None
    return encode_image(image), replace(used, crop=micrograph.crop, pixel_size=size, picture=None)


def _with_copy(field: Field, layer: Layer) -> Layer:
    """So that the model can be learned again when its images are gone."""
    return replace(layer, copy=copy_of(field.frame.read(), field.load(), field.in_force()))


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
