"""Taking label images into a painting."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sparsegui.analysis.metallography.mapping.painting import Imported, Painting
from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.errors import InputError
from sparsegui.files.images.labels import LabelImage, LabelValue, read_labels
from sparsegui.imaging.identity import FrameKey, PictureId
from sparsegui.imaging.image import UNLABELLED
from sparsegui.names import folded
from sparsegui.progress import Progress, reporting
from sparsegui.workflows.metal.fields import Field

ENDING = re.compile(r"[ _.-](labels?|masks?|phases|seg|gt)$")


@dataclass(frozen=True)
class PlacedLabels:
    """A label image laid on the whole of its picture. `indices` point into `values`."""

    key: FrameKey
    picture: PictureId
    shape: tuple[int, int]
    indices: Imported
    values: list[LabelValue]

    @classmethod
    def on(
        cls,
        micrograph: Micrograph,
        key: FrameKey,
        picture: PictureId,
        labels: LabelImage,
        name: str,
    ) -> "PlacedLabels":
        """The labels may cover the whole image, or the part without the data bar."""
        whole = labels.indices
        if whole.shape != micrograph.shape:
            if whole.shape != micrograph.levels.shape:
                raise InputError(
                    f"{name}: these labels are {_size(whole.shape)} pixels, but "
                    f"{micrograph.name} is {_size(micrograph.shape)}."
                )
            whole = np.full(micrograph.shape, UNLABELLED, np.uint8)
            whole[micrograph.window] = labels.indices
        return cls(key, picture, micrograph.shape, Imported.of(whole), labels.values)


def pair_labels(
    fields: Sequence[Field], labels: Sequence[Path]
) -> tuple[dict[Field, Path], list[str]]:
    """Pair fields with the label images of their stems. Also returns notes.

    A label image's stem may end in a word such as `_mask`.
    """
    by_stem: dict[str, list[Field]] = {}
    for field in fields:
        by_stem.setdefault(folded(field.frame.path.stem), []).append(field)
    pairs: dict[Field, Path] = {}
    notes = []
    for path in labels:
        stem = folded(path.stem)
        candidates = [*by_stem.get(stem, []), *by_stem.get(ENDING.sub("", stem), [])]
        candidates = [each for each in candidates if each.key[0] != path.resolve()]
        if not candidates:
            notes.append(f"No image has the name of {path.name}.")
            continue
        field, rivals = candidates[0], by_stem[folded(candidates[0].frame.path.stem)]
        if sum(each in candidates for each in rivals) > 1:
            raise InputError(
                f"{path}: it could be the labels of {rivals[0].name} or {rivals[1].name}."
            )
        if pairs.setdefault(field, path) != path:
            raise InputError(f"{path}: {pairs[field].name} labels {field.name} already.")
    return pairs, notes


def with_labels(
    painting: Painting,
    pairs: Mapping[Field, Path],
    progress: Progress,
    unlabelled: str | None = None,
) -> Painting:
    """The painting with each field's label image imported. All or nothing."""
    found = []
    for field, path in reporting(pairs.items(), progress, "Reading the labels"):
        labels, micrograph, picture = read_labels(path), field.load(), field.frame.identify()
        found.append(PlacedLabels.on(micrograph, field.key, picture, labels, str(path)))
    return with_placed_labels(painting, found, unlabelled)


def with_placed_labels(
    painting: Painting, found: Sequence[PlacedLabels], unlabelled: str | None
) -> Painting:
    """The painting with these labels added.

    Each value becomes the phase of its name, new ones in order of value.
    """
    values = sorted(value for each in found for value in each.values)
    skipped = {value.name for value in values if unlabelled in value.spellings}
    if unlabelled is not None and not skipped:
        names = ", ".join(dict.fromkeys(value.name for value in values))
        raise InputError(f"The labels have no value “{unlabelled}”; they have {names}.")
    numbers = {name: each.number for each in painting.phases for name in (each.value, each.name)}
    for name in (value.name for value in values if value.name not in skipped):
        if name not in numbers:
            painting = painting.with_phase(name, value=name)
            numbers[name] = painting.phases[-1].number
    for each in found:
        table = np.full(256, UNLABELLED, np.uint8)
        table[: len(each.values)] = [numbers.get(value.name, UNLABELLED) for value in each.values]
        indices = np.full(each.shape, UNLABELLED, np.uint8)
        each.indices.apply(indices)
        mark = Imported.of(table[indices])
        painting = painting.with_mark(each.key, each.shape, mark, each.picture)
    return painting


def _size(shape: tuple[int, ...]) -> str:
    return f"{shape[1]}×{shape[0]}"
