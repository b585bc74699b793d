"""A folder's index: building it, keeping it up to date, and asking it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import numpy as np

from sparsegui.features.pixels import grey_levels
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.provenance import file_source, fingerprint
from sparsegui.files.tables import Table
from sparsegui.parallel import serial_blas
from sparsegui.progress import Progress, silent, span
from sparsegui.retrieval.descriptors import Descriptors, descriptors_of
from sparsegui.retrieval.index import Index
from sparsegui.retrieval.ranking import Likeness, compare
from sparsegui.retrieval.settings import SearchSettings
from sparsegui.retrieval.vocabulary import Signature, learn_vocabulary
from sparsegui.workflows.batches import require_some, several_at_once
from sparsegui.workflows.collections.walking import images_under
from sparsegui.workflows.inputs import list_readable

# Pictures. An index that began with under half as many is learned anew as it grows.
LEARNED_ON = 60

Matches = list[tuple[int, float]]  # entries' numbers and scores, the best first


@dataclass(frozen=True)
class Entry:
    """`file` is the path from the folder. `stamp` is its size and time when it was indexed."""

    file: str
    page: int
    stamp: tuple[int, int]
    sha256: str


@dataclass(frozen=True, eq=False)
class Catalogue:
    """`entries` are the pictures of `index`. `news` and `problems` are the last update's."""

    folder: Path
    entries: Sequence[Entry]
    index: Index
    learned_on: int
    news: str = ""
    problems: Sequence[str] = field(default_factory=list)

    def path(self, number: int) -> Path:
        return self.folder / self.entries[number].file

    def name(self, number: int) -> str:
        entry = self.entries[number]
        return entry.file + f", page {entry.page + 1}" * bool(entry.page)

    @property
    def fingerprint(self) -> str:
        return fingerprint(np.array([each.sha256 for each in self.entries]))

    def matches(self, likeness: Likeness, settings: SearchSettings) -> Matches:
        """Files that have gone are passed over, unless the whole folder is out of reach."""
        there = self.folder.is_dir()
        present = (at for at in likeness.ranked(settings) if not there or self.path(at[0]).exists())
        return list(islice(present, settings.top))

    def likeness(self, query: ImageRef) -> Likeness:
        with serial_blas():
            return compare(self.index, self.index.vocabulary.signature(_described(query)))


def catalogue_of(
    folder: Path, earlier: Catalogue | None = None, progress: Progress = silent
) -> Catalogue:
    """Only what is new or changed is described. Where nothing is, `index` is the earlier one."""
    problems, folder = list[str](), folder.resolve()
    files = {
        path.relative_to(folder).as_posix(): path
        for path in images_under(folder, progress, problems)
    }
    if earlier and earlier.learned_on < LEARNED_ON / 2 and len(files) > 2 * earlier.learned_on:
        earlier = None
    before = earlier.entries if earlier else []
    current = [_as_now(each, files.get(each.file), progress) for each in before]
    entries = [each for each in current if each]
    known = {each.file for each in entries}
    frames, refused = list_readable(
        [at for name, at in files.items() if name not in known], progress
    )
    problems += refused
    if earlier:
        index, learned_on = earlier.index, earlier.learned_on
    else:
        some = frames[:: max(1, len(frames) // LEARNED_ON)]
        examples = [
            each
            for _, each in several_at_once(some, _described, span(progress, 0, 0.1), problems[:])
        ]
        require_some(examples, [*problems, f"{folder}: none of its images can be read."])
        vocabulary = learn_vocabulary(examples, span(progress, 0.1, 0.3))
        index, learned_on = Index.empty(vocabulary), len(examples)

    def sign(frame: ImageRef) -> tuple[Entry, Signature]:
        name, digest = frame.path.relative_to(folder).as_posix(), file_source(frame.path)["sha256"]
        signature = index.vocabulary.signature(_described(frame))
        return Entry(name, frame.pages[0], frame.stamp, digest), signature

    added = [each for _, each in several_at_once(frames, sign, span(progress, 0.3, 1), problems)]
    gone = len(before) - len(entries)
    require_some(entries := entries + [entry for entry, _ in added], problems)
    if added or gone:
        kept = np.array([each is not None for each in current], bool)
        index = index.updated(kept, [signature for _, signature in added])
    news = f"{len(entries):,} images are indexed: {len(added):,} added and {gone:,} removed."
    return Catalogue(folder, entries, index, learned_on, news, problems)


def match_table(catalogue: Catalogue, found: Sequence[tuple[str, Matches]]) -> Table:
    rows = [
        [query, rank, catalogue.name(number), score]
        for query, matches in found
        for rank, (number, score) in enumerate(matches, 1)
    ]
    return Table(["Query", "Rank", "Image", "Score"], rows)


def _as_now(entry: Entry, path: Path | None, progress: Progress) -> Entry | None:
    """A file that was only copied or touched is known by its hash."""
    progress(0, "Looking for changes")
    try:
        status = path.stat() if path else None
    except OSError:
        return None
    if not (path and status):
        return None
    stamp = status.st_size, status.st_mtime_ns
    same = stamp == entry.stamp or file_source(path)["sha256"] == entry.sha256
    return replace(entry, stamp=stamp) if same else None


def _described(frame: ImageRef) -> Descriptors:
    return descriptors_of(grey_levels(frame.read().with_alpha(), str(frame.path))[0])
