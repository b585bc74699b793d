"""Classifiers on disk (`.sgmodel`)."""

from pathlib import Path
from typing import Any

import numpy as np

from sparsegui.arrays import Array
from sparsegui.features import COLUMNS
from sparsegui.features.descriptions import DESCRIPTIONS
from sparsegui.files import CLASSIFIER
from sparsegui.files.container import Container, load_as, save_container
from sparsegui.files.saved_values import Sources, require, shaped, typed
from sparsegui.recognition.model import Model
from sparsegui.recognition.settings import ClassifySettings

TUNABLE = (1e-4, 1e3)  # well beyond what training tries; with no ridge, the kernel has no inverse


def pack_classifier(model: Model) -> Container:
    """Descriptions were rounded to 16 bits when they were made, so this loses nothing."""
    arrays = {
        kind: each if kind == COLUMNS else each.astype(np.float16)
        for kind, each in model.examples.items()
    }
    about: dict[str, Any] = {
        "classes": model.classes,
        "columns": model.columns,
        "features": list(arrays),
    }
    about |= {"tuning": model.tuning, "sources": model.sources, "ranges": model.ranges}
    return Container(CLASSIFIER, arrays | {"labels": model.labels}, model.settings.record(), about)


def unpack_classifier(saved: Container) -> Model:
    about, labels = saved.provenance, saved.arrays["labels"]
    labels, settings = shaped(labels, int, len(labels)), ClassifySettings(**saved.settings)
    classes, columns, kinds = (
        typed(tuple[str, ...], about[key]) for key in ("classes", "columns", "features")
    )
    numbered = len(set(classes)) > 1 and np.unique(labels).tolist() == list(range(len(classes)))
    require(numbered, "its labels do not number its classes")
    require(kinds and (kinds == (COLUMNS,)) == bool(columns), "its features do not fit its columns")
    examples = {
        kind: _examples(saved.arrays[kind], kind, len(labels), len(columns)) for kind in kinds
    }
    tuning = typed(tuple[float, float], about["tuning"])
    require(all(TUNABLE[0] <= each <= TUNABLE[1] for each in tuning), "its tuning is impossible")
    ranges = typed(dict[str, tuple[float, float]], about["ranges"])
    require(
        all(high - low > 1e-30 for low, high in ranges.values()), "its white is not above its black"
    )
    sources = typed(Sources, about["sources"])
    return Model(examples, labels, classes, columns, settings, tuning, sources, ranges)


def _examples(array: Array, kind: str, count: int, columns: int) -> Array:
    if kind == COLUMNS:  # in the table's own units, and NaN where it had a gap
        fits = array.shape == (count, columns) and array.dtype.kind == "f"
        require(fits and not np.isinf(array).any(), "its examples do not fit its columns")
        return array.astype(float)
    length = len(DESCRIPTIONS[kind](np.zeros((8, 8), np.uint8)))
    return shaped(array, np.float16, count, length).astype(np.float32)


def save_classifier(path: Path, model: Model) -> None:
    save_container(path, pack_classifier(model))


def load_classifier(path: Path) -> Model:
    return load_as(path, CLASSIFIER, unpack_classifier)
