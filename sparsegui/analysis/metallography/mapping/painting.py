"""The user's phases and strokes. Each edit gives a new painting, so undoing is keeping the old."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from sparsegui.analysis.metallography.adjustment import Adjustment
from sparsegui.arrays import Array, Colour
from sparsegui.errors import InputError
from sparsegui.imaging.colours import class_colours
from sparsegui.imaging.identity import FrameKey, PictureId
from sparsegui.imaging.image import MOST_LABELS, UNLABELLED
from sparsegui.imaging.strokes import draw_stroke
from sparsegui.names import checked_name


@dataclass(frozen=True)
class Phase:
    """`number` stands for it in the layers, and gives it its colour.

    `value` is what it was called in the label images that it came from.
    """

    number: int
    name: str
    value: str = ""

    @property
    def colour(self) -> Colour:
        return class_colours(MOST_LABELS)[self.number]


@dataclass(frozen=True)
class Stroke:
    """Through `points`, counted from the image's corner. The eraser's phase is UNLABELLED."""

    points: tuple[tuple[float, float], ...]
    width: int
    phase: int

    def apply(self, labels: Array) -> None:
        draw_stroke(labels, self.points, self.width, self.phase)


@dataclass(frozen=True)
class Removal:
    phase: int

    def apply(self, labels: Array) -> None:
        labels[labels == self.phase] = UNLABELLED


@dataclass(frozen=True, eq=False)
class Imported:
    """Labels from a file, compressed. Where they are UNLABELLED, what was there stays."""

    packed: bytes

    @classmethod
    def of(cls, labels: Array) -> "Imported":
        return cls(zlib.compress(labels.astype(np.uint8).tobytes(), 1))

    def apply(self, labels: Array) -> None:
        imported = np.frombuffer(zlib.decompress(self.packed), np.uint8).reshape(labels.shape)
        np.copyto(labels, imported, where=imported != UNLABELLED)


Mark = Stroke | Removal | Imported


@dataclass(frozen=True, eq=False)
class Layer:
    """What was painted on one `picture`.

    A saved model has a `copy` of that, encoded, with the crop and scale that it was read with.
    """

    shape: tuple[int, int]
    marks: tuple[Mark, ...] = ()
    picture: PictureId = PictureId()
    copy: tuple[bytes, Adjustment] | None = None

    def raster(self) -> Array:
        labels = np.full(self.shape, UNLABELLED, np.uint8)
        for mark in self.marks:
            mark.apply(labels)
        return labels

    def with_mark(self, mark: Mark) -> "Layer":
        return replace(self, marks=(*self.marks, mark))


@dataclass(frozen=True, eq=False)
class Painting:
    phases: tuple[Phase, ...] = ()
    layers: Mapping[FrameKey, Layer] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return [phase.name for phase in self.phases]

    def with_phase(self, name: str, value: str = "") -> "Painting":
        free = set(range(MOST_LABELS)) - {phase.number for phase in self.phases}
        if not free:
            raise InputError(f"There can be at most {MOST_LABELS} phases.")
        phase = Phase(min(free), checked_name(name, self.names, "phase"), value)
        return replace(self, phases=(*self.phases, phase))

    def renamed(self, phase: Phase, name: str) -> "Painting":
        new = replace(phase, name=checked_name(name, set(self.names) - {phase.name}, "phase"))
        return replace(self, phases=tuple(new if each == phase else each for each in self.phases))

    def without(self, phase: Phase) -> "Painting":
        return Painting(
            tuple(each for each in self.phases if each != phase),
            {key: layer.with_mark(Removal(phase.number)) for key, layer in self.layers.items()},
        )

    def with_mark(
        self, key: FrameKey, shape: tuple[int, int], mark: Mark, picture: PictureId
    ) -> "Painting":
        """Marks for another picture under this key give way."""
        layer = self.layers.get(key)
        if not (layer and layer.picture.matches(picture)):
            layer = Layer(shape, (), picture)
        return self.with_layer(key, layer.with_mark(mark))

    def with_layer(self, key: FrameKey, layer: Layer) -> "Painting":
        return replace(self, layers={**self.layers, key: layer})

    def cleared(self, key: FrameKey) -> "Painting":
        return replace(self, layers={at: each for at, each in self.layers.items() if at != key})

    def moved(self, places: Mapping[FrameKey, FrameKey]) -> "Painting":
        return replace(self, layers={places.get(at, at): each for at, each in self.layers.items()})


def check_shape(layer: Layer, shape: tuple[int, int], name: str) -> None:
    if layer.shape != shape:
        raise InputError(
            f"{name} is {shape[1]}×{shape[0]} pixels now, but was "
            f"{layer.shape[1]}×{layer.shape[0]} when it was painted."
        )
