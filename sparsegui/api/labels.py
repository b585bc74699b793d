"""What a program may pass for labels or strokes, and how they become a painting."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sparsegui.analysis.metallography.adjustment import Adjustment
from sparsegui.analysis.metallography.mapping.painting import Painting
from sparsegui.analysis.metallography.mapping.work import PhaseWork
from sparsegui.analysis.metallography.micrograph import prepare_micrograph
from sparsegui.analysis.metallography.settings import MapSettings
from sparsegui.api.pictures import UNNAMED, ImageLike, PathLike, is_path, only_frame, opened
from sparsegui.errors import InputError
from sparsegui.files.images.labels import LabelImage, LabelValue, labels_of, read_labels
from sparsegui.imaging.identity import PictureId, pixel_checksum
from sparsegui.imaging.image import MOST_LABELS, UNLABELLED, Image, Tags
from sparsegui.progress import Progress, reporting
from sparsegui.workflows.metal.labels import PlacedLabels, with_placed_labels
from sparsegui.workflows.metal.study import copy_of

LabelsLike = PathLike | Mapping[str, ArrayLike] | ArrayLike
"""A label image's path, an H×W array of whole numbers, or a boolean H×W mask by phase name."""


def work_of(
    examples: Sequence[tuple[ImageLike, LabelsLike]],
    adjustment: Adjustment,
    settings: MapSettings,
    unlabelled: int | str | None,
    progress: Progress,
) -> PhaseWork:
    """An array is kept as the copy that a saved model has of an image whose file is gone."""
    placed, copies, adjustments = [], {}, {}
    for number, (given, labels) in enumerate(reporting(examples, progress, "Reading the labels")):
        image, name = opened(given, f"Example {number + 1}" if len(examples) > 1 else UNNAMED)
        micrograph = prepare_micrograph(image, name, adjustment)
        if is_path(given):
            key, picture = (frame := only_frame(given)).key, frame.identify(image)
            adjustments[key] = adjustment
        else:
            key, picture = (Path(name), 0), PictureId(pixels=pixel_checksum(image), name=name)
            copies[key] = copy_of(image, micrograph, adjustment)
        own = _label_image(labels, where := str(labels) if is_path(labels) else "The labels")
        placed.append(PlacedLabels.on(micrograph, key, picture, own, where))
    skipped = None if unlabelled is None else str(unlabelled).lower()
    painting = with_placed_labels(Painting(), placed, skipped)
    for key, copy in copies.items():
        painting = painting.with_layer(key, replace(painting.layers[key], copy=copy))
    return PhaseWork(painting, settings, adjustments=adjustments)


def _label_image(labels: LabelsLike, name: str) -> LabelImage:
    if is_path(labels):
        return read_labels(Path(labels))
    if isinstance(labels, Mapping):
        return _of_masks(labels)
    if isinstance(labels, Image):
        return labels_of(labels, name)
    array: np.ma.MaskedArray[Any, Any] = np.ma.asarray(labels)
    if array.ndim < 2 or array.shape[2:] not in ((), (3,)) or array.dtype.kind not in "buif":
        raise InputError(f"{name}: an array of {array.dtype} shaped {array.shape} is no labels.")
    values = array.data.astype(np.uint8) if array.dtype == bool else array.data
    known = np.atleast_3d((values >= 0) & ~np.ma.getmaskarray(array)).all(axis=2)
    return labels_of(Image(values, np.asarray(known)), name)


def _of_masks(masks: Mapping[str, ArrayLike]) -> LabelImage:
    """Where masks overlap, the later one counts, like a later stroke."""
    arrays = [np.asarray(each, bool) for each in masks.values()]
    if len({each.shape for each in arrays}) != 1 or arrays[0].ndim != 2:
        raise InputError("The labels need one H×W mask a phase, all of the same size.")
    if len(arrays) > MOST_LABELS:
        raise InputError(f"There can be at most {MOST_LABELS} phases.")
    indices = np.full(arrays[0].shape, UNLABELLED, np.uint8)
    for index, mask in enumerate(arrays):
        indices[mask] = index
    values = [LabelValue(rank, str(name)) for rank, name in enumerate(masks)]
    return LabelImage(indices, values, Tags())
