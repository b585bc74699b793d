"""A field divided into phases, and into numbered grains or particles."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.metallography.mapping.painting import Phase
from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.arrays import Array
from sparsegui.imaging.image import UNLABELLED

GROUND = 0  # the place of the phase that belongs to no grain or particle


@dataclass(frozen=True, eq=False)
class PackedLabels:
    """Compressed, so that a folder's worth fits in memory."""

    packed: bytes
    shape: tuple[int, ...]
    dtype: str

    @classmethod
    def of(cls, labels: Array) -> "PackedLabels":
        narrow = np.ascontiguousarray(labels, np.min_scalar_type(int(labels.max(initial=0))))
        return cls(zlib.compress(narrow.data, 1), narrow.shape, narrow.dtype.str)

    @property
    def labels(self) -> Array:
        return np.frombuffer(zlib.decompress(self.packed), self.dtype).reshape(self.shape)


@dataclass(frozen=True, eq=False)
class Segmentation:
    """Both label images cover the whole image.

    `classes` are places among the `phases`, and UNLABELLED where a part is left out. `objects`
    number the grains or particles from 1. `chosen` is the place of the phase that is measured.
    `doubts` are sentences on this field. It is `unlike` the fields that were painted.
    """

    phases: tuple[Phase, ...]
    classes: PackedLabels
    objects: PackedLabels | None = None
    chosen: int = 1
    threshold: float | None = None
    doubts: tuple[str, ...] = ()
    unlike: bool = False


def segmentation_of(
    micrograph: Micrograph,
    names: Sequence[str],
    classes: Array,
    objects: Array | None = None,
    threshold: float | None = None,
    doubts: Sequence[str] = (),
) -> Segmentation:
    """A whole image's segmentation, from label images that cover only the micrograph's crop."""
    whole = np.full(micrograph.shape, UNLABELLED, np.uint8)
    whole[micrograph.window] = classes
    if micrograph.present is not None:
        whole[micrograph.window][~micrograph.present] = UNLABELLED
    numbered = None
    if objects is not None:
        placed = np.zeros(micrograph.shape, objects.dtype)
        placed[micrograph.window] = objects
        numbered = PackedLabels.of(placed)
    phases = tuple(Phase(number, name) for number, name in enumerate(names))
    doubts = (*micrograph.doubts, *doubts)
    return Segmentation(phases, PackedLabels.of(whole), numbered, 1, threshold, doubts)
