"""A folder's index: building it, keeping it up to date, and asking it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from sparsegui.analysis.collections.retrieval.descriptors import (
    Descriptors,
    descriptors_of,
    subject_of,
)
from sparsegui.analysis.collections.retrieval.index import Index
from sparsegui.analysis.collections.retrieval.ranking import Similarities, compare
from sparsegui.analysis.collections.retrieval.settings import SearchSettings
from sparsegui.analysis.collections.retrieval.vocabulary import Signature, learn_vocabulary
from sparsegui.arrays import Array
from sparsegui.descriptors import PRETRAINED
from sparsegui.descriptors.pictures import view_of
from sparsegui.descriptors.pretrained.weights import HOW_TO_GET, has_weights
from sparsegui.errors import require_some
from sparsegui.files.folders import images_under
from sparsegui.files.images.reader import ImageRef, frame_at, frame_source
from sparsegui.files.outputs import is_unchanged
from sparsegui.files.provenance import Provenance, file_source, provenance_of
from sparsegui.imaging.pixels import colour_levels, grey_levels, on_paper
from sparsegui.parallel import parallel_map, serial_blas
from sparsegui.progress import Progress, reporting, silent, span
from sparsegui.saved.indexes import FolderIndex, IndexedImage, Matches
from sparsegui.tables import Table
from sparsegui.workflows.collections.loading import view_of_frame
from sparsegui.workflows.inputs import list_readable
from sparsegui.workflows.many import several_at_once

# Pictures. An index that began with under half as many is learned anew as it grows.
LEARNED_ON = 60


def index_folder(
    folder: Path, earlier: FolderIndex | None = None, progress: Progress = silent
) -> FolderIndex:
    """Index a folder's pictures.

    Only what is new or changed is described. Where nothing is, `index` is the earlier one.
    """
    problems, folder = list[str](), folder.resolve()
    found = images_under(folder, progress, problems)
    files = {path.relative_to(folder).as_posix(): path for path in found}
    if earlier and earlier.learned_on < LEARNED_ON / 2 and len(files) > 2 * earlier.learned_on:
        earlier = None
    before = earlier.entries if earlier else []
    current = [_as_now(each, files.get(each.file), progress) for each in before]
    entries = [each for each in current if each]
    known = {each.file for each in entries}
    frames, refused = list_readable([files[at] for at in files if at not in known], progress)
    problems += refused
    described: dict[ImageRef, Descriptors] = {}
    if earlier:
        index, learned_on = earlier.index, earlier.learned_on
    else:
        some = frames[:: max(1, len(frames) // LEARNED_ON)]
        described = dict(several_at_once(some, _described, span(progress, 0, 0.1), problems[:]))
        examples = list(described.values())
        require_some(examples, [*problems, f"{folder}: none of its images can be read."])
        vocabulary = learn_vocabulary(examples, span(progress, 0.1, 0.3))
        index, learned_on = Index.empty(vocabulary), len(examples)

    def sign(frame: ImageRef, _: Progress) -> tuple[IndexedImage, Signature]:
        name, digest = frame.path.relative_to(folder).as_posix(), file_source(frame.path)["sha256"]
        signature = _signature(index, frame, has_weights(), described.get(frame))
        return IndexedImage(name, frame.page, frame.stamp, digest), signature

    added = [each for _, each in several_at_once(frames, sign, span(progress, 0.3, 1), problems)]
    gone = len(before) - len(entries)
    require_some(entries := entries + [entry for entry, _ in added], problems)
    if added or gone:
        kept = np.array([each is not None for each in current], bool)
        index = index.updated(kept, [signature for _, signature in added])
    index = _with_subjects(index, folder, entries, span(progress, 0.3, 1))
    news = f"{len(entries):,} images are indexed: {len(added):,} added and {gone:,} removed."
    return FolderIndex(folder, entries, index, learned_on, news, problems)


def similarities(found: FolderIndex, query: ImageRef) -> Similarities:
    with serial_blas():
        with_subject = has_weights() and bool(found.index.subject_lengths.all())
        return compare(found.index, _signature(found.index, query, with_subject))


def search_notes(found: FolderIndex, settings: SearchSettings) -> list[str]:
    """Why the pretrained descriptor takes no part, where the user would expect it to."""
    described = found.index.subject_lengths > 0
    if settings.method != "best" or not settings.pretrained:
        return []
    if has_weights():
        return [] if described.all() else ["Update the index to use the pretrained descriptor."]
    return [f"Searched without the pretrained descriptor; {HOW_TO_GET}."] if described.any() else []


def search_provenance(
    found: FolderIndex, queries: Iterable[ImageRef], settings: SearchSettings
) -> Provenance:
    chosen = settings.record() | {"index": found.fingerprint}
    if not (has_weights() and found.index.subject_lengths.all()):
        chosen[PRETRAINED] = 0
    return provenance_of("search", chosen, map(frame_source, queries))


def match_table(catalogue: FolderIndex, found: Sequence[tuple[str, Matches]]) -> Table:
    rows = [
        [query, rank, catalogue.name(number), score]
        for query, matches in found
        for rank, (number, score) in enumerate(matches, 1)
    ]
    return Table(["Query", "Rank", "Image", "Score"], rows)


def _as_now(entry: IndexedImage, path: Path | None, progress: Progress) -> IndexedImage | None:
    """A file that was only copied or touched is known by its hash."""
    progress(0, "Looking for changes")
    with suppress(OSError):
        if path and (status := path.stat()):
            stamp = status.st_size, status.st_mtime_ns
            if stamp == entry.stamp or is_unchanged(path, entry.sha256):
                return replace(entry, stamp=stamp)
    return None


def _with_subjects(
    index: Index, folder: Path, entries: Sequence[IndexedImage], progress: Progress
) -> Index:
    """Of the pictures that were indexed before the pretrained descriptor was there."""
    if not has_weights() or index.subject_lengths.all():
        return index
    rows, subjects = np.flatnonzero(index.subject_lengths == 0).tolist(), index.subjects.copy()

    def subject(row: int) -> Array:
        return subject_of(view_of_frame(frame_at(folder / entries[row].file, entries[row].page)))

    with serial_blas():
        for row, found in zip(
            reporting(rows, progress, "Describing"), parallel_map(subject, rows), strict=True
        ):
            subjects[row] = found
    return replace(index, subjects=subjects)


def _signature(
    index: Index, frame: ImageRef, with_subject: bool, known: Descriptors | None = None
) -> Signature:
    pixels, name = frame.read().with_alpha(), str(frame.path)
    found = index.vocabulary.signature(
        known or descriptors_of(on_paper(*grey_levels(pixels, name)))
    )
    if not with_subject:
        return found
    return replace(found, subject=subject_of(view_of(colour_levels(pixels, name)[0])))


def _described(frame: ImageRef, _: Progress) -> Descriptors:
    return descriptors_of(on_paper(*grey_levels(frame.read().with_alpha(), str(frame.path))))
