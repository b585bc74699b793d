"""Grain size, as `sparsegui metal grains` measures it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sparsegui.analysis.metallography.questions import QUESTIONS
from sparsegui.analysis.metallography.settings import GrainSettings
from sparsegui.api.micrographs import micrograph_of
from sparsegui.api.pictures import ImageLike
from sparsegui.arrays import Array, Box
from sparsegui.progress import Progress, silent
from sparsegui.workflows.metal.arrays import answer, made_ready


@dataclass(frozen=True, eq=False)
class GrainSize:
    """`labels` (H×W) number the grains from 1. `g` is None without a pixel size.

    `diameters` are those of the whole grains, in µm or else in pixels. `figures` has all that
    `sparsegui metal grains --json` gives.
    """

    labels: Array = field(repr=False)
    g: float | None
    intercept_px: float | None
    diameters: Array = field(repr=False)
    figures: dict[str, Any] = field(repr=False)
    notes: list[str]


def measure_grains(
    image: ImageLike,
    pixel_size: float | None = None,
    *,
    crop: Box | None = None,
    twins: bool = False,
    skip_second_phase: bool = False,
    even_light: bool = True,
    progress: Progress = silent,
) -> GrainSize:
    """Find and measure the grains in a micrograph: a file, an `Image`, or an H×W or H×W×C array.

    `pixel_size` is in µm, and by default the file's. `crop` is the left, top, width and height of
    the part to use, and by default all but a data bar.
    """
    question, settings = QUESTIONS["grains"], GrainSettings(twins, skip_second_phase, even_light)
    micrograph = micrograph_of(image, pixel_size, crop)
    ready = made_ready(micrograph, even_light, question.leaves_out_mount(settings))
    measured = answer(question, ready, settings, progress)
    grains = measured.subject.found.objects
    assert grains
    figures: dict[str, Any] = measured.record()
    labels = grains.labels.astype(np.int32)
    return GrainSize(
        labels, figures["g"], figures["intercept_px"], measured.sizes, figures, measured.doubts
    )
