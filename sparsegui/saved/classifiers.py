"""A classifier in a file."""

from contextlib import suppress
from typing import Any

import numpy as np

from sparsegui.analysis.collections.classification.model import ClassifierModel, familiar_rows
from sparsegui.analysis.collections.classification.settings import ClassifySettings
from sparsegui.arrays import Array
from sparsegui.descriptors import COLUMNS
from sparsegui.descriptors.pictures import DESCRIPTIONS, DESCRIPTORS, view_of
from sparsegui.descriptors.samples import Samples
from sparsegui.errors import InputError, require
from sparsegui.files.images.reader import decode_image
from sparsegui.progress import Progress
from sparsegui.saved.container import Container, Packed, Unusable
from sparsegui.saved.places import Places
from sparsegui.saved.values import SourceRecords, joined, parted, shaped, typed

TUNABLE = (1e-4, 1e3)  # well beyond what training tries; with no ridge, the kernel has no inverse


def pack(model: ClassifierModel, _: Places) -> Packed:
    """Descriptions were rounded to 16 bits when they were made, so this loses nothing."""
    arrays = {
        kind: each if kind == COLUMNS else each.astype(np.float16)
        for kind, each in model.examples.items()
    }
    likes = {kind: each.astype(np.float16) for kind, each in model.likes.items()}
    about: dict[str, Any] = {
        "classes": model.classes,
        "columns": model.columns,
        "features": list(arrays),
        "shares": model.shares,
        "sure_margin": model.sure_margin,
        "likes": list(likes),
        "descriptors": {kind: DESCRIPTORS[kind] for kind in arrays | likes},
    }
    about |= {"tuning": model.tuning, "sources": model.sources, "ranges": model.ranges}
    arrays |= joined(model.pictures) if model.pictures else {}
    return arrays | likes | {"labels": model.labels}, model.settings.record(), about


def unpack(saved: Container, _: Places, progress: Progress) -> ClassifierModel:
    about, labels = saved.provenance, saved.arrays["labels"]
    labels, settings = shaped(labels, int, len(labels)), ClassifySettings(**saved.settings)
    classes, columns, kinds = (
        typed(tuple[str, ...], about[key]) for key in ("classes", "columns", "features")
    )
    numbered = len(set(classes)) > 1 and np.unique(labels).tolist() == list(range(len(classes)))
    require(numbered, "its labels do not number its classes")
    require(kinds and (kinds == (COLUMNS,)) == bool(columns), "its features do not fit its columns")
    pictures = parted(saved.arrays, len(labels)) if "pictures" in saved.arrays else []
    if columns:
        examples = {COLUMNS: _table(saved.arrays[COLUMNS], len(labels), len(columns))}
    else:
        rows = np.arange(len(labels))
        examples = {kind: _described(saved, kind, rows, pictures, progress) for kind in kinds}
    likes = {}
    for kind in typed(tuple[str, ...], about["likes"]):
        require(not columns and kind not in kinds, "its features do not fit its columns")
        with suppress(InputError):  # it answers without them
            likes[kind] = _described(saved, kind, familiar_rows(labels), pictures, progress)
    shares = typed(dict[str, float], about["shares"])
    shared = tuple(shares) == kinds and all(1e-3 < each <= 1 for each in shares.values())
    require(shared, "its features' shares are impossible")
    tuning = typed(tuple[float, float], about["tuning"])
    require(all(TUNABLE[0] <= each <= TUNABLE[1] for each in tuning), "its tuning is impossible")
    ranges = typed(dict[str, tuple[float, float]], about["ranges"])
    require(
        all(high - low > 1e-30 for low, high in ranges.values()), "its white is not above its black"
    )
    sources = typed(SourceRecords, about["sources"])
    return ClassifierModel(
        examples,
        labels,
        classes,
        columns,
        settings,
        shares,
        tuning,
        sources,
        ranges,
        pictures,
        likes,
        typed(float, about["sure_margin"]),
    )


def _table(array: Array, count: int, columns: int) -> Array:
    """In the table's own units, and NaN where it had a gap."""
    fits = array.shape == (count, columns) and array.dtype.kind == "f"
    require(fits and not np.isinf(array).any(), "its examples do not fit its columns")
    return array.astype(float)


def _described(
    saved: Container, kind: str, rows: Array, pictures: list[bytes], progress: Progress
) -> Array:
    shape = len(rows), DESCRIPTIONS[kind].length
    with suppress(KeyError, ValueError):
        if saved.provenance["descriptors"][kind] == DESCRIPTORS[kind]:
            return shaped(saved.arrays[kind], np.float16, *shape).astype(np.float32)
    if not pictures:
        raise Unusable("its examples must be described anew, and it keeps no pictures of them.")
    return Samples.of([view_of(decode_image(pictures[at]).pixels) for at in rows]).vectors(
        kind, progress
    )
