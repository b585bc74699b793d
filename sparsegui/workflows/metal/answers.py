"""Recognising fields. What was worked out lately is remembered."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial

from sparsegui.analysis.metallography.recognition.descriptors import QUERY_ZOOMS, describe
from sparsegui.analysis.metallography.recognition.library import Description, Library
from sparsegui.analysis.metallography.recognition.recogniser import Recogniser
from sparsegui.analysis.metallography.recognition.recognition import Recognition
from sparsegui.analysis.metallography.settings import RecognitionSettings
from sparsegui.files.provenance import Provenance, provenance_of
from sparsegui.progress import Progress
from sparsegui.workflows.many import several_at_once
from sparsegui.workflows.metal.fields import Field


@lru_cache(1)
def recogniser_for(library: Library, method: str) -> Recogniser:
    return Recogniser(library, method)


def recognise_field(recogniser: Recogniser, field: Field) -> Recognition:
    return recogniser.recognise(_description(field.refreshed()))


def recognise_fields(
    fields: Sequence[Field],
    library: Library,
    settings: RecognitionSettings,
    progress: Progress,
    problems: list[str],
) -> Iterator[tuple[Field, Recognition]]:
    recogniser = recogniser_for(library, settings.method)
    return several_at_once(fields, partial(recognise_field, recogniser), progress, problems)


def recognition_provenance(
    fields: Iterable[Field], library: Library, settings: RecognitionSettings
) -> Provenance:
    chosen = settings.record() | {"library": library.fingerprint}
    return provenance_of("metal classify", chosen, (field.source() for field in fields))


@lru_cache(1024)
def _description(field: Field) -> Description:
    return describe(field.load(), QUERY_ZOOMS)
