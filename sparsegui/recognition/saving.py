"""Classifiers on disk (`.sgmodel`)."""

from pathlib import Path
from typing import Any

import numpy as np

from sparsegui.features import COLUMNS
from sparsegui.features.descriptions import DESCRIPTIONS
from sparsegui.files import CLASSIFIER
from sparsegui.files.container import Container, checking, load_container, save_container
from sparsegui.recognition.model import Model
from sparsegui.recognition.settings import ClassifySettings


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
    about, labels, examples = saved.provenance, saved.arrays["labels"].astype(int), {}
    classes, columns = (tuple(map(str, about[key])) for key in ("classes", "columns"))
    for kind in about["features"]:
        blank = np.zeros((8, 8), np.uint8)
        length = len(columns) if kind == COLUMNS else len(DESCRIPTIONS[kind](blank))
        examples[kind] = saved.arrays[kind].astype(float if kind == COLUMNS else np.float32)
        if examples[kind].shape != (len(labels), length):
            raise ValueError("an array has the wrong size")
    if not examples or np.unique(labels).tolist() != list(range(max(2, len(classes)))):
        raise ValueError("its labels do not number its classes")
    sharpness, ridge = map(float, about["tuning"])
    settings, sources = ClassifySettings(**saved.settings), list(about["sources"])
    ranges = {kind: (float(low), float(high)) for kind, (low, high) in about["ranges"].items()}
    return Model(examples, labels, classes, columns, settings, (sharpness, ridge), sources, ranges)


def save_classifier(path: Path, model: Model) -> None:
    save_container(path, pack_classifier(model))


def load_classifier(path: Path) -> Model:
    saved = load_container(path, CLASSIFIER)
    with checking(path, CLASSIFIER):
        return unpack_classifier(saved)
