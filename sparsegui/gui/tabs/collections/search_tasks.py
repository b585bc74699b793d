"""The Search step's work. Runs, and is first imported, off the GUI thread."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files import Key
from sparsegui.files.images.model import Image
from sparsegui.files.images.reader import ImageRef, frame_at
from sparsegui.files.provenance import Provenance, frame_source, provenance_of
from sparsegui.files.tables import Table
from sparsegui.gui.picture import picture_of
from sparsegui.gui.widgets.picture_item import Picture
from sparsegui.progress import Progress
from sparsegui.retrieval.ranking import Likeness
from sparsegui.retrieval.settings import SearchSettings
from sparsegui.workflows.collections.loading import view_of_frame
from sparsegui.workflows.collections.searching import Catalogue, match_table

SHOWN_WITHOUT_QUERY = 60


@dataclass(frozen=True)
class Found:
    """`hits` are entries' numbers, their scores unless there is no query, and their thumbnails."""

    hits: list[tuple[int, float | None, Array | None]]
    query: Picture | None
    table: Table
    provenance: Provenance


def search(
    catalogue: Catalogue, query: Key | None, settings: SearchSettings, progress: Progress
) -> Found:
    if query is None:
        first = [
            (number, None) for number in range(min(len(catalogue.entries), SHOWN_WITHOUT_QUERY))
        ]
        return Found(list(_pictured(catalogue, first, progress)), None, Table([], []), {})
    frame = frame_at(*query)
    matches = catalogue.matches(_likeness(catalogue, frame), settings)
    chosen = settings.record() | {"index": catalogue.fingerprint}
    return Found(
        list(_pictured(catalogue, matches, progress)),
        picture_of(Image(_thumbnail(frame))),
        match_table(catalogue, [(frame.name, matches)]),
        provenance_of("search", chosen, [frame_source(frame)]),
    )


def _pictured(
    catalogue: Catalogue, hits: Sequence[tuple[int, float | None]], progress: Progress
) -> Iterator[tuple[int, float | None, Array | None]]:
    for done, (number, score) in enumerate(hits):
        progress(done / len(hits), "Reading")
        picture = None
        with suppress(InputError):
            picture = _thumbnail(frame_at(catalogue.path(number), catalogue.entries[number].page))
        yield number, score, picture


# Kept, so that a slider only weighs again.
@lru_cache(1)
def _likeness(catalogue: Catalogue, frame: ImageRef) -> Likeness:
    return catalogue.likeness(frame)


@lru_cache(512)
def _thumbnail(frame: ImageRef) -> Array:
    return view_of_frame(frame)
