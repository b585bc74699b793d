"""Taking label images into a painting."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from sparsegui.analysis.metallography.mapping.painting import Imported, Painting
from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.errors import InputError
from sparsegui.files.images.labels import LabelImage, read_labels
from sparsegui.imaging.image import UNLABELLED
from sparsegui.names import folded
from sparsegui.progress import Progress, reporting
from sparsegui.workflows.metal.fields import Field

ENDING = re.compile(r"[ _.-](labels?|masks?|phases|seg|gt)$")


def pair_labels(
    fields: Sequence[Field], labels: Sequence[Path]
) -> tuple[dict[Field, Path], list[str]]:
    """By stem, after which a label's name may have a word such as `_mask`. Also returns notes."""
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
    """Each value becomes the phase of its name, new ones in order of value. All or nothing."""
    found = []
    for field, path in reporting(pairs.items(), progress, "Reading the labels"):
        labels, micrograph = read_labels(path), field.load()
        found.append((field, micrograph.shape, _placed(labels, micrograph, path), labels.values))
    values = sorted(value for *_, each in found for value in each)
    skipped = {value.name for value in values if unlabelled in value.spellings}
    if unlabelled is not None and not skipped:
        names = ", ".join(dict.fromkeys(value.name for value in values))
        raise InputError(f"The labels have no value “{unlabelled}”; they have {names}.")
    numbers = {name: each.number for each in painting.phases for name in (each.value, each.name)}
    for name in (value.name for value in values if value.name not in skipped):
        if name not in numbers:
            painting = painting.with_phase(name, value=name)
            numbers[name] = painting.phases[-1].number
    for field, shape, placed, values in found:
        table, indices = np.full(256, UNLABELLED, np.uint8), np.full(shape, UNLABELLED, np.uint8)
        table[: len(values)] = [numbers.get(value.name, UNLABELLED) for value in values]
        placed.apply(indices)
        mark = Imported.of(table[indices])
        painting = painting.with_mark(field.key, shape, mark, field.frame.identify())
    return painting


def _placed(labels: LabelImage, micrograph: Micrograph, path: Path) -> Imported:
    """Labels may cover the whole image, or the part without the data bar."""
    if labels.indices.shape == micrograph.shape:
        return Imported.of(labels.indices)
    if labels.indices.shape != micrograph.levels.shape:
        raise InputError(
            f"{path}: these labels are {_size(labels.indices.shape)} pixels, but "
            f"{micrograph.name} is {_size(micrograph.shape)}."
        )
    whole = np.full(micrograph.shape, UNLABELLED, np.uint8)
    whole[micrograph.window] = labels.indices
    return Imported.of(whole)


def _size(shape: tuple[int, ...]) -> str:
    return f"{shape[1]}×{shape[0]}"
