"""The work of the Recognise and Library steps. Runs, and is first imported, off the GUI thread."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.features.gabor import filter_atoms
from sparsegui.files.dictionaries import Dictionary
from sparsegui.gui.pdf import write_pdf
from sparsegui.metallography.recognition.descriptors import direction_responses
from sparsegui.metallography.recognition.library import Library
from sparsegui.metallography.recognition.recognition import Recognition, answer_table
from sparsegui.metallography.settings import RecognitionSettings
from sparsegui.progress import Progress, span
from sparsegui.workflows.batches import require_some, several_at_once
from sparsegui.workflows.metal.answers import (
    recognise_field,
    recogniser_for,
    recognition_provenance,
)
from sparsegui.workflows.metal.fields import Field
from sparsegui.workflows.metal.libraries import class_images, references_from, starter_library
from sparsegui.workflows.metal.reports import recognition_report

RESPONSE_SIDE = 104


@dataclass(frozen=True)
class Explained:
    """`responses` are a small picture a direction, from −1 for none to 1."""

    field: Field
    recognition: Recognition
    responses: list[Array]


def explain(
    field: Field, library: Library | None, settings: RecognitionSettings, progress: Progress
) -> Explained:
    recogniser = recogniser_for(library or starter_library(), settings.method)
    progress(0.4, "Recognising")
    found = recognise_field(recogniser, field)
    progress(0.8, "Recognising")
    responses = direction_responses(field.load())
    responses *= 2 / (np.quantile(responses, 0.99) + 1e-9)
    size = RESPONSE_SIDE, RESPONSE_SIDE
    return Explained(
        field,
        found,
        [cv2.resize(each, size, interpolation=cv2.INTER_AREA) - 1 for each in responses],
    )


def recognise(
    fields: list[Field],
    library: Library | None,
    settings: RecognitionSettings,
    progress: Progress,
    problems: list[str],
) -> Iterator[tuple[Field, Recognition]]:
    recogniser = recogniser_for(library or starter_library(), settings.method)
    return several_at_once(fields, partial(recognise_field, recogniser), progress, problems)


def export_answers(
    path: Path,
    fields: list[Field],
    library: Library | None,
    settings: RecognitionSettings,
    progress: Progress,
) -> list[str]:
    problems: list[str] = []
    answers = dict(recognise(fields, library, settings, span(progress, 0, 0.5), problems))
    require_some(answers, problems)
    library = library or starter_library()
    if path.suffix.lower() == ".pdf":
        rest = span(progress, 0.5, 1)
        write_pdf(path, recognition_report(answers, library, settings, problems, rest))
    else:
        table = answer_table((field.name, each) for field, each in answers.items())
        table.save(path, recognition_provenance(answers, library, settings))
    return problems


def enlarged(
    library: Library | None, additions: Sequence[tuple[Path, str]], progress: Progress
) -> tuple[Library, list[str]]:
    """With each file or folder added to its class."""
    placements = {
        file: place for path, name in additions for file, place in class_images(path, name).items()
    }
    references, notes = references_from(placements, progress)
    require_some(references, notes or [f"{additions[0][0]}: there are no images in this folder."])
    library = library or starter_library()
    larger = library.with_references(references)
    if moved := len(library.references) + len(references) - len(larger.references):
        notes.insert(0, f"{moved} of these images were in the library already, and were moved.")
    return larger, notes


def filter_bank() -> Dictionary:
    atoms, directions = filter_atoms()
    return Dictionary(atoms, {"method": "gabor"}, classes=directions)
