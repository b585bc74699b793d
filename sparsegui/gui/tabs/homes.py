"""Which tab takes the files that are dropped, pasted or opened."""

from pathlib import Path

from sparsegui.digits.model import KIND as DIGIT_MODEL
from sparsegui.files import (
    CLASSIFIER,
    DICTIONARY_SUFFIXES,
    INDEX_SUFFIX,
    MODEL_SUFFIX,
    TABLE_SUFFIXES,
    VIDEO_SUFFIXES,
)
from sparsegui.files.container import kind_of
from sparsegui.files.idx import is_idx


def home_of(paths: list[Path], shown: str) -> str:
    """The key of the tab on show, unless the files' kind belongs to another."""
    suffixes = {path.suffix.lower() for path in paths if not path.is_dir()}
    # Metallography takes tables of specimens, and a .mat may be a dictionary or a collection.
    tables = suffixes & set(TABLE_SUFFIXES) and shown != "metal"
    matrix = ".mat" in suffixes and shown == "collections"
    if tables or matrix or suffixes & {INDEX_SUFFIX, ".npz"}:
        return "collections"
    if suffixes & set(VIDEO_SUFFIXES) or (".npy" in suffixes and shown == "change"):
        return "change"
    if suffixes & set(DICTIONARY_SUFFIXES):
        return "dictionary"
    if models := [path for path in paths if path.suffix.lower() == MODEL_SUFFIX]:
        return {DIGIT_MODEL: "digits", CLASSIFIER: "collections"}.get(kind_of(models[0]), "metal")
    return "digits" if any(map(is_idx, paths)) else shown
