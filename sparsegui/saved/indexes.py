"""A folder's search index, and how it lies in a file."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np

from sparsegui.analysis.collections.retrieval.descriptors import DESCRIPTOR, LENGTHS, SUBJECT_LENGTH
from sparsegui.analysis.collections.retrieval.index import Index
from sparsegui.analysis.collections.retrieval.ranking import Similarities
from sparsegui.analysis.collections.retrieval.settings import SearchSettings
from sparsegui.analysis.collections.retrieval.vocabulary import ATOMS, BITS, Vocabulary
from sparsegui.arrays import Array
from sparsegui.descriptors import PRETRAINED
from sparsegui.descriptors.pictures import DESCRIPTORS
from sparsegui.errors import require
from sparsegui.fingerprints import fingerprint
from sparsegui.progress import Progress
from sparsegui.saved.container import Container, Packed
from sparsegui.saved.kinds import DAMAGE
from sparsegui.saved.places import Beside, Places
from sparsegui.saved.values import shaped, typed

KINDS = ("sift", "lbp", "hog")
POINTS = {"words": np.uint16, "owners": np.int32, "bits": np.uint64, "angles": np.uint8}
Matches = list[tuple[int, float]]  # entries' numbers and scores, the best first


@dataclass(frozen=True)
class IndexedImage:
    """`file` is the path from the folder. `stamp` is its size and time when it was indexed."""

    file: str
    page: int
    stamp: tuple[int, int]
    sha256: str


@dataclass(frozen=True, eq=False)
class FolderIndex:
    """`entries` are the pictures of `index`. `news` and `problems` are the last update's."""

    folder: Path
    entries: Sequence[IndexedImage]
    index: Index
    learned_on: int
    news: str = ""
    problems: Sequence[str] = field(default_factory=list)

    def path(self, number: int) -> Path:
        return self.folder / self.entries[number].file

    def name(self, number: int) -> str:
        entry = self.entries[number]
        return f"{entry.file}, page {entry.page + 1}" if entry.page else entry.file

    @property
    def fingerprint(self) -> str:
        return fingerprint([[each.sha256 for each in self.entries], self.index.vocabulary])

    def matches(self, likeness: Similarities, settings: SearchSettings) -> Matches:
        """Files that have gone are passed over, unless the whole folder is out of reach."""
        there = self.folder.is_dir()
        present = (at for at in likeness.ranked(settings) if not there or self.path(at[0]).exists())
        return list(islice(present, settings.top))


def pack(found: FolderIndex, places: Places) -> Packed:
    index, vocabulary = found.index, found.index.vocabulary
    arrays = {name: getattr(index, name) for name in ("pooled", *POINTS)}
    for kind, mean, atoms in zip(KINDS, vocabulary.means, vocabulary.atoms, strict=True):
        arrays |= {f"{kind}_mean": mean, f"{kind}_atoms": atoms}
    about = {"folder": places.of(found.folder), "learned_on": found.learned_on}
    about |= {"descriptor": DESCRIPTOR, "images": [astuple(each) for each in found.entries]}
    if index.subjects.any():
        arrays["subjects"], about["subjects"] = index.subjects, DESCRIPTORS[PRETRAINED]
    return arrays | {"planes": vocabulary.planes}, {}, about


def unpack(saved: Container, places: Beside, _: Progress) -> FolderIndex | Path:
    """The saved index, or if this version cannot use it, only its folder, to be indexed again."""
    about = saved.provenance
    entries = [
        IndexedImage(file, typed(int, page), (int(size), int(time)), str(digest))
        for file, page, (size, time), digest in about["images"]
    ]
    named = all(typed(str, each.file) and "\0" not in each.file for each in entries)
    require(entries and named, "it does not name its images")
    # An index that was moved alone may have another folder of that name beside it.
    some, options = entries[:: len(entries) // 20 + 1], places.options(about["folder"])
    folder = max(options, key=lambda at: sum((at / each.file).exists() for each in some))
    with suppress(*DAMAGE):
        if about["descriptor"] == DESCRIPTOR:
            index = _index(saved.arrays, _subjects(saved, len(entries)))
            return FolderIndex(folder, entries, index, typed(int, about["learned_on"]))
    return folder


def _subjects(saved: Container, images: int) -> Array:
    """Any that this version cannot use are described again by the next update."""
    with suppress(*DAMAGE):
        if saved.provenance["subjects"] == DESCRIPTORS[PRETRAINED]:
            return shaped(saved.arrays["subjects"], np.int8, images, SUBJECT_LENGTH)
    return np.zeros((images, SUBJECT_LENGTH), np.int8)


def _index(arrays: Mapping[str, Array], subjects: Array) -> Index:
    lengths, images = dict(zip(KINDS, LENGTHS, strict=True)), len(subjects)
    vocabulary = Vocabulary(
        [shaped(arrays[f"{kind}_mean"], np.float32, size) for kind, size in lengths.items()],
        [shaped(arrays[f"{at}_atoms"], np.float32, ATOMS, size) for at, size in lengths.items()],
        shaped(arrays["planes"], np.float32, LENGTHS[0], BITS),
    )
    points = [shaped(arrays[name], kind, len(arrays["words"])) for name, kind in POINTS.items()]
    index = Index(
        vocabulary, shaped(arrays["pooled"], np.uint8, images, len(KINDS), ATOMS), subjects, *points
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
