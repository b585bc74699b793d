"""Recognising fields. What was worked out lately is remembered."""

from collections.abc import Iterable
from functools import lru_cache

from sparsegui.files.provenance import Provenance, provenance_of
from sparsegui.metallography.recognition.descriptors import QUERY_ZOOMS, Description, describe
from sparsegui.metallography.recognition.library import Library
from sparsegui.metallography.recognition.recogniser import Recogniser
from sparsegui.metallography.recognition.recognition import Recognition
from sparsegui.metallography.settings import RecognitionSettings
from sparsegui.workflows.metal.fields import Field


@lru_cache(1)
def recogniser_for(library: Library, method: str) -> Recogniser:
    return Recogniser(library, method)


def recognise_field(recogniser: Recogniser, field: Field) -> Recognition:
    return recogniser.recognise(_description(field.refreshed()))


def recognition_provenance(
    fields: Iterable[Field], library: Library, settings: RecognitionSettings
) -> Provenance:
    chosen = settings.record() | {"library": library.fingerprint}
    return provenance_of("metal classify", chosen, (field.source() for field in fields))


@lru_cache(1024)
def _description(field: Field) -> Description:
    return describe(field.load(), QUERY_ZOOMS)
