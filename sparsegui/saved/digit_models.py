"""A digit model in a file."""

import numpy as np

from sparsegui.analysis.digits.model import DigitModel
from sparsegui.saved.container import Container, Packed
from sparsegui.saved.places import Places
from sparsegui.saved.values import SourceRecords, shaped, typed


def pack(model: DigitModel, _: Places) -> Packed:
    about = {"about": model.about, "added": model.added, "sources": model.sources}
    return {"glyphs": model.glyphs, "labels": model.labels}, {}, about


def unpack(saved: Container, *_: object) -> DigitModel:
    arrays, about = saved.arrays, saved.provenance
    history = [about["about"], about["added"], about.get("sources", [])]
    labels = shaped(arrays["labels"], np.uint8, len(arrays["glyphs"]))
    return DigitModel(arrays["glyphs"], labels, *typed(tuple[str, int, SourceRecords], history))
