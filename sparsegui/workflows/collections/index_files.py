"""Indexes on disk (`.sgindex`)."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import astuple, replace
from functools import partial
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files import INDEX_SUFFIX
from sparsegui.files.container import Container, load_as, save_container
from sparsegui.files.places import Beside
from sparsegui.files.saved_values import require, shaped, typed
from sparsegui.progress import Progress
from sparsegui.retrieval.descriptors import LENGTHS
from sparsegui.retrieval.index import Index
from sparsegui.retrieval.vocabulary import ATOMS, BITS, Vocabulary
from sparsegui.workflows.collections.searching import Catalogue, Entry, catalogue_of

KIND = "search index"
KINDS = ("sift", "lbp", "hog")
POINTS = {"words": np.uint16, "owners": np.int32, "bits": np.uint64, "angles": np.uint8}


def save_catalogue(path: Path, catalogue: Catalogue) -> None:
    index, vocabulary = catalogue.index, catalogue.index.vocabulary
    arrays = {name: getattr(index, name) for name in ("pooled", *POINTS)} | {
        "planes": vocabulary.planes
    }
    for kind, mean, atoms in zip(KINDS, vocabulary.means, vocabulary.atoms, strict=True):
        arrays |= {f"{kind}_mean": mean, f"{kind}_atoms": atoms}
    about = {"folder": Beside(path).of(catalogue.folder), "learned_on": catalogue.learned_on}
    images = [astuple(each) for each in catalogue.entries]
    save_container(path, Container(KIND, arrays, {}, about | {"images": images}))


def load_catalogue(path: Path) -> Catalogue:
    return load_as(path, KIND, partial(_unpack, path))


def _unpack(path: Path, saved: Container) -> Catalogue:
    about = saved.provenance
    entries = [
        Entry(file, typed(int, page), (int(size), int(time)), str(digest))
        for file, page, (size, time), digest in about["images"]
    ]
    named = all(typed(str, each.file) and "\0" not in each.file for each in entries)
    require(entries and named, "it does not name its images")
    folder, index = _folder(path, about["folder"], entries), _index(saved.arrays, len(entries))
    return Catalogue(folder, entries, index, typed(int, about["learned_on"]))


def _index(arrays: Mapping[str, Array], images: int) -> Index:
    lengths = dict(zip(KINDS, LENGTHS, strict=True))
    vocabulary = Vocabulary(
        [shaped(arrays[f"{kind}_mean"], np.float32, size) for kind, size in lengths.items()],
        [shaped(arrays[f"{at}_atoms"], np.float32, ATOMS, size) for at, size in lengths.items()],
        shaped(arrays["planes"], np.float32, LENGTHS[0], BITS),
    )
    points = [shaped(arrays[name], kind, len(arrays["words"])) for name, kind in POINTS.items()]
    index = Index(
        vocabulary, shaped(arrays["pooled"], np.uint8, images, len(KINDS), ATOMS), *points
    )
    # The ranking's kernels trust these numbers.
    words, owners = index.words, index.owners
    owned = owners.min(initial=0) >= 0 and owners.max(initial=0) < images
    require(owned, "its points do not belong to its images")
    require(
        words.max(initial=0) < ATOMS and (words[1:] >= words[:-1]).all(),
        "its points are out of order",
    )
    return index


def kept_up_to_date(
    folder: Path, earlier: Catalogue | None, path: Path | None, progress: Progress
) -> Catalogue:
    """Saved whenever it changes: to `path`, or without one, in the user's cache."""
    name = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:16]
    saved = path or cache_folder() / f"{name}{INDEX_SUFFIX}"
    if earlier is None and saved.exists():
        with nullcontext() if path else suppress(InputError):  # a spoilt cache is made again
            earlier = load_catalogue(saved)
    catalogue = catalogue_of(folder, earlier, progress)
    if not (earlier and catalogue.index is earlier.index):
        with suppress(OSError):
            cache_folder().mkdir(parents=True, exist_ok=True)
        try:
            save_catalogue(saved, catalogue)
        except InputError as error:
            return replace(
                catalogue, problems=[f"The index is not saved. {error}", *catalogue.problems]
            )
    return catalogue


def cache_folder() -> Path:
    return user_cache_path("sparsegui", appauthor=False) / "indexes"


def _folder(path: Path, place: dict[str, str], entries: list[Entry]) -> Path:
    """An index that was moved alone may have another folder of that name beside it."""
    options, some = Beside(path).options(place), entries[:: len(entries) // 20 + 1]
    return max(options, key=lambda folder: sum((folder / each.file).exists() for each in some))
