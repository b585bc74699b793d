"""Metallography on arrays, for programs."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sparsegui.analysis.metallography.adjustment import Adjustment
from sparsegui.analysis.metallography.lighting import evened
from sparsegui.analysis.metallography.measuring.measurement import Measurement, Subject
from sparsegui.analysis.metallography.micrograph import Micrograph, prepare_micrograph
from sparsegui.analysis.metallography.questions import QUESTIONS, Question
from sparsegui.analysis.metallography.settings import GrainSettings
from sparsegui.arrays import Array, full_scale
from sparsegui.errors import InputError
from sparsegui.imaging.image import Image, Tags, is_plausible
from sparsegui.imaging.pixels import split_opacity
from sparsegui.progress import Progress, silent, span
from sparsegui.settings import Settings

NAME = "The image"


@dataclass(frozen=True)
class GrainSize:
    """`labels` number the grains from 1. `figures` has all that `sparsegui metal grains` gives."""

    labels: Array
    g: float | None
    intercept_px: float | None
    diameters: Array
    figures: dict[str, Any]
    notes: list[str]


def measure_grains(
    array: Array,
    pixel_size: float | None = None,
    *,
    twins: bool = False,
    skip_second_phase: bool = False,
    even_light: bool = True,
    progress: Progress = silent,
) -> GrainSize:
    """Find and measure the grains in a micrograph whose pixels are `pixel_size` µm wide."""
    if pixel_size is not None and not is_plausible(pixel_size):
        raise InputError(f"A pixel cannot be {pixel_size} µm wide.")
    settings = GrainSettings(twins, skip_second_phase, even_light)
    pixels, opacity = split_opacity(np.asarray(array), NAME)
    alpha = None if opacity is None else (opacity * full_scale(pixels.dtype)).astype(pixels.dtype)
    micrograph = prepare_micrograph(
        Image.of(pixels, alpha, Tags()), NAME, Adjustment(pixel_size=pixel_size)
    )
    measured = answer(
        QUESTIONS["grains"], evened(micrograph) if even_light else micrograph, settings, progress
    )
    found = measured.subject.found
    assert found.objects
    figures: dict[str, Any] = measured.record()
    labels = found.objects.labels.astype(np.int32)
    return GrainSize(
        labels, figures["g"], figures["intercept_px"], measured.sizes, figures, measured.doubts
    )


def answer(
    question: Question,
    micrograph: Micrograph,
    settings: Settings | None = None,
    progress: Progress = silent,
) -> Measurement:
    """To a question that needs no strokes, in the light that the micrograph has."""
    settings = settings or question.settings()
    found = question.segment(micrograph, settings, span(progress, 0, 0.8))
    subject = Subject(micrograph.name, micrograph.pixel_size, found)
    return question.measure(subject, settings, span(progress, 0.8, 1))
