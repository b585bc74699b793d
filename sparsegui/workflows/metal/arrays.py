"""Putting a question to one micrograph in memory."""

from sparsegui.analysis.metallography.lighting import evened
from sparsegui.analysis.metallography.measuring.measurement import Measurement, Subject
from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.analysis.metallography.questions import Question
from sparsegui.analysis.metallography.surround import without_surround
from sparsegui.progress import Progress, silent, span
from sparsegui.settings import Settings


def made_ready(micrograph: Micrograph, even_light: bool, without_mount: bool) -> Micrograph:
    micrograph = without_surround(micrograph) if without_mount else micrograph
    return evened(micrograph) if even_light else micrograph


def answer(
    question: Question,
    micrograph: Micrograph,
    settings: Settings | None = None,
    progress: Progress = silent,
) -> Measurement:
    """Answer a question that needs no strokes, in the light that the micrograph has."""
    settings = settings or question.settings()
    found = question.segment(micrograph, settings, span(progress, 0, 0.8))
    subject = Subject(micrograph.name, micrograph.pixel_size, found)
    return question.measure(subject, settings, span(progress, 0.8, 1))
