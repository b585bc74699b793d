"""Indexes on disk (`.sgindex`)."""

import hashlib
import os
from contextlib import nullcontext, suppress
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from sparsegui.errors import InputError
from sparsegui.files import INDEX_SUFFIX
from sparsegui.files.container import Container, checking, load_container, save_container, shaped
from sparsegui.files.places import Beside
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
    saved = load_container(path, KIND)
    with checking(path, KIND):
        arrays, about = saved.arrays, saved.provenance
        entries = [
            Entry(str(file), int(page), (int(size), int(time)), str(digest))
            for file, page, (size, time), digest in about["images"]
        ]
        vocabulary = Vocabulary(
            [
                shaped(arrays[f"{kind}_mean"], size)
                for kind, size in zip(KINDS, LENGTHS, strict=True)
            ],
            [
                shaped(arrays[f"{kind}_atoms"], ATOMS, size)
                for kind, size in zip(KINDS, LENGTHS, strict=True)
            ],
            shaped(arrays["planes"], LENGTHS[0], BITS),
        )
        count = len(arrays["words"])
        points = [
            shaped(arrays[name], count).astype(kind, copy=False) for name, kind in POINTS.items()
        ]
        pooled = shaped(arrays["pooled"], len(entries), len(KINDS), ATOMS).astype(
            np.uint8, copy=False
        )
        index = Index(vocabulary, pooled, *points)
        # The ranking's kernels trust these numbers.
        if not entries or not 0 <= index.owners.min(initial=0) <= index.owners.max(initial=0) < len(
            entries
        ):
            raise ValueError("its points do not belong to its images")
        return Catalogue(
            _folder(path, about["folder"], entries), entries, index, int(about["learned_on"])
        )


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
