"""Recognising fields. What was worked out lately is remembered."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from sparsegui.analysis.metallography.recognition.descriptors import pretrained_of
from sparsegui.analysis.metallography.recognition.library import Library, Reference
from sparsegui.analysis.metallography.recognition.recogniser import Recogniser
from sparsegui.analysis.metallography.recognition.recognition import Recognition
from sparsegui.analysis.metallography.recognition.validation import Validation, validate_library
from sparsegui.analysis.metallography.settings import RecognitionSettings
from sparsegui.arrays import Array
from sparsegui.descriptors import PRETRAINED
from sparsegui.descriptors.pretrained.weights import HOW_TO_GET, has_weights
from sparsegui.errors import InputError
from sparsegui.files.images.reader import decode_image
from sparsegui.files.provenance import Provenance, provenance_of
from sparsegui.progress import Progress, silent, span
from sparsegui.workflows.many import several_at_once
from sparsegui.workflows.metal.fields import Field

_latest: dict[tuple[Library, str, bool], Recogniser] = {}


def recogniser_for(library: Library, method: str, progress: Progress = silent) -> Recogniser:
    if (found := _latest.get(key := (library, method, has_weights()))) is None:
        _fill_in(library, method, span(progress, 0, 0.8))
        found = Recogniser(library, method, span(progress, 0.8, 1))
        _latest.clear()
        _latest[key] = found
    return found


def validated(library: Library, method: str, progress: Progress) -> Validation:
    _fill_in(library, method, span(progress, 0, 0.2))
    return validate_library(library, method, span(progress, 0.2, 1))


def library_notes(library: Library, settings: RecognitionSettings) -> list[str]:
    idle = library.is_pretrained and settings.method == "best" and not has_weights()
    return (
        [f"This library does better with the pretrained descriptor; {HOW_TO_GET}."] if idle else []
    )


def recognise_field(
    recogniser: Recogniser, field: Field, progress: Progress = silent
) -> Recognition:
    return recogniser.recognise_micrograph(field.load(), progress)


def recognise_fields(
    fields: Sequence[Field],
    library: Library,
    settings: RecognitionSettings,
    progress: Progress,
    problems: list[str],
) -> Iterator[tuple[Field, Recognition]]:
    recogniser = recogniser_for(library, settings.method, span(progress, 0, 0.2))
    work = partial(recognise_field, recogniser)
    return several_at_once(fields, work, span(progress, 0.2, 1), problems)


def recognition_provenance(
    fields: Iterable[Field], library: Library, settings: RecognitionSettings
) -> Provenance:
    chosen = settings.record() | {"library": library.fingerprint}
    chosen[PRETRAINED] = _takes_pretrained(library, settings.method)
    return provenance_of("metal classify", chosen, (field.source() for field in fields))


def _takes_pretrained(library: Library, method: str) -> bool:
    """It needs every reference's description, or the picture to make that from."""
    ready = (at.picture or at.description.pretrained is not None for at in library.references)
    return method == "best" and has_weights() and all(ready)


def _fill_in(library: Library, method: str, progress: Progress) -> None:
    """For references that were added before the weights were there."""

    def described(each: Reference, part: Progress) -> Array:
        return pretrained_of(decode_image(each.picture).pixels, part)

    lacking = [each for each in library.references if each.description.pretrained is None]
    if lacking and _takes_pretrained(library, method):
        problems: list[str] = []
        for each, found in several_at_once(lacking, described, progress, problems):
            each.description.pretrained = found
        if problems:
            raise InputError(problems[0])
