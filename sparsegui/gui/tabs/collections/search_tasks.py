"""The Search step's work. It runs off the GUI thread."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from sparsegui import engine
from sparsegui.analysis.collections.retrieval.settings import SearchSettings
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files.images.reader import ImageRef, frame_at
from sparsegui.files.provenance import Provenance
from sparsegui.gui.picture import Picture, picture_of
from sparsegui.imaging.identity import FrameKey
from sparsegui.imaging.image import Image
from sparsegui.progress import Progress, reporting
from sparsegui.tables import Table

SHOWN_WITHOUT_QUERY = 60


@dataclass(frozen=True)
class ShownMatches:
    """`hits` are entries' numbers, their scores unless there is no query, and their thumbnails."""

    hits: list[tuple[int, float | None, Array | None]]
    query: Picture | None
    table: Table
    provenance: Provenance


def find_matches(
    catalogue: engine.FolderIndex,
    query: FrameKey | None,
    settings: SearchSettings,
    progress: Progress,
) -> ShownMatches:
    if query is None:
        first = [
            (number, None) for number in range(min(len(catalogue.entries), SHOWN_WITHOUT_QUERY))
        ]
        return ShownMatches(list(_pictured(catalogue, first, progress)), None, Table([], []), {})
    frame = frame_at(*query)
    matches = catalogue.matches(_likeness(catalogue, frame), settings)
    return ShownMatches(
        list(_pictured(catalogue, matches, progress)),
        picture_of(Image(_thumbnail(frame))),
        engine.match_table(catalogue, [(frame.name, matches)]),
        engine.search_provenance(catalogue, [frame], settings),
    )


def _pictured(
    catalogue: engine.FolderIndex, hits: Sequence[tuple[int, float | None]], progress: Progress
) -> Iterator[tuple[int, float | None, Array | None]]:
    for number, score in reporting(hits, progress, "Reading"):
        picture = None
        with suppress(InputError):
            picture = _thumbnail(frame_at(catalogue.path(number), catalogue.entries[number].page))
        yield number, score, picture


# Kept, so that a slider only weighs again.
@lru_cache(1)
def _likeness(catalogue: engine.FolderIndex, frame: ImageRef) -> engine.Similarities:
    return engine.similarities(catalogue, frame)


@lru_cache(512)
def _thumbnail(frame: ImageRef) -> Array:
    return engine.view_of_frame(frame)
