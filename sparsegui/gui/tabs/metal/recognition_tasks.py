"""The work of the Recognise and Library steps. It runs off the GUI thread."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sparsegui import engine
from sparsegui.analysis.metallography.adjustment import Adjustment
from sparsegui.analysis.metallography.recognition.library import Library
from sparsegui.analysis.metallography.recognition.recognition import Recognition
from sparsegui.analysis.metallography.settings import RecognitionSettings
from sparsegui.arrays import Array
from sparsegui.errors import require_some
from sparsegui.imaging.identity import FrameKey
from sparsegui.progress import Progress, span
from sparsegui.saved.kinds import starter_library
from sparsegui.sparse.dictionary import Dictionary
from sparsegui.workflows.metal.fields import Field

RESPONSE_SIDE = 104


@dataclass(frozen=True)
class ExplainedField:
    """`responses` are a small picture a direction, from −1 for none to 1."""

    field: Field
    recognition: Recognition
    responses: list[Array]
    notes: list[str]


def explain(
    field: Field, library: Library | None, settings: RecognitionSettings, progress: Progress
) -> ExplainedField:
    recogniser = engine.recogniser_for(
        library or starter_library(), settings.method, span(progress, 0, 0.4)
    )
    progress(0.4, "Recognising")
    found = engine.recognise_field(recogniser, field, span(progress, 0.4, 0.8))
    progress(0.8, "Recognising")
    responses = engine.direction_responses(field.load())
    responses *= 2 / (np.quantile(responses, 0.99) + 1e-9)
    small = [engine.resized(each, RESPONSE_SIDE, RESPONSE_SIDE) - 1 for each in responses]
    return ExplainedField(
        field, found, small, engine.library_notes(library or starter_library(), settings)
    )


def enlarged(
    library: Library | None,
    additions: Sequence[tuple[Path, str]],
    adjustments: Mapping[FrameKey, Adjustment],
    progress: Progress,
) -> tuple[Library, list[str]]:
    """With each file or folder added to its class."""
    placements = {
        file: place
        for path, name in additions
        for file, place in engine.class_images(path, name).items()
    }
    references, notes = engine.references_from(placements, progress, adjustments.get)
    require_some(references, notes or [f"{additions[0][0]}: there are no images in this folder."])
    library = library or starter_library()
    larger = library.with_references(references)
    if moved := len(library.references) + len(references) - len(larger.references):
        notes.insert(0, f"{moved} of these images were in the library already, and were moved.")
    return larger, notes


def filter_bank() -> Dictionary:
    atoms, directions = engine.filter_atoms()
    return Dictionary(atoms, {"method": "gabor"}, classes=directions)
