"""The fractions of painted phases, and the particles and intercepts of one of them."""

from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from sparsegui.analysis.metallography.measuring.intercepts import (
    boundary_intercepts,
    grain_size_number,
    phase_intercepts,
)
from sparsegui.analysis.metallography.measuring.measurement import (
    Measurement,
    Subject,
    area_percents,
    phase_tints,
)
from sparsegui.analysis.metallography.measuring.particles import (
    measure_particles,
    separate,
    without_specks,
)
from sparsegui.analysis.metallography.measuring.quantities import (
    G_A_DECADE_OF_INTERCEPT,
    UNIT,
    Quantity,
    mean_of,
    percentage,
)
from sparsegui.analysis.metallography.measuring.segmentation import PackedLabels
from sparsegui.analysis.metallography.settings import MeasureSettings
from sparsegui.errors import InputError
from sparsegui.imaging.image import UNLABELLED
from sparsegui.progress import Progress

PHASE = Quantity("Measured phase")
OF_PARTICLES = (
    Quantity("Whole particles", summary="whole particles per field", main=True, decimals=0),
    Quantity("Cut by the edge"),
    Quantity("Mean diameter", summary="particle diameter", length=True, main=True),
    Quantity("Mean aspect ratio", summary="aspect ratio"),
    Quantity("Mean roundness", summary="roundness", decimals=2),
)
INTERCEPT = Quantity("Mean intercept", summary="mean intercept", length=True, main=True)
DIRECTIONS = Quantity("Intercept across"), Quantity("Intercept down")
G = Quantity(
    "Grain size G", summary="grain size G", main=True, decimals=1, a_decade=G_A_DECADE_OF_INTERCEPT
)
EXTENT = Quantity("Width used, px"), Quantity("Height used, px")


def measure(subject: Subject, settings: MeasureSettings, progress: Progress) -> Measurement:
    """Measure a painted phase.

    Where the phase is the boundaries there are no particles, and only there is there a G.
    """
    found, spacing, labels = subject.found, subject.spacing, subject.found.classes.labels
    field, mask = labels != UNLABELLED, labels == found.chosen
    if not field.any():
        raise InputError(f"{subject.name}: no pixel has a phase.")
    progress(0, "Measuring")
    name, whole = found.phases[found.chosen].name, None
    if settings.boundaries:
        lines = boundary_intercepts(mask, field, settings.smallest, progress)
    else:
        objects = separate(
            without_specks(mask, settings.smallest),
            spacing,
            settings.split,
            partial(progress, 0, "Measuring"),
        )
        subject = replace(subject, found=replace(found, objects=PackedLabels.of(objects)))
        progress(0.4, "Measuring")
        whole = measure_particles(objects, field, spacing, 0)
        progress(0.6, "Measuring")
        lines = phase_intercepts(mask, field, settings.smallest)
    shares = [percentage(f"{each.name}, area %", f"{each.name}, area") for each in found.phases]
    figures: dict[Quantity, float | str | None] = {
        **dict(zip(shares, area_percents(found), strict=True)),
        PHASE: name,
        UNIT: subject.unit,
    }
    counts = (len(whole.areas), whole.cut) if whole else (None, None)
    shapes = [
        mean_of(getattr(whole, at)) if whole else None
        for at in ("diameters", "aspect_ratios", "roundness")
    ]
    for each, value in zip(OF_PARTICLES, [*counts, *shapes], strict=True):
        figures[_of(name if whole else None, each)] = value
    intercept = lines.mean(spacing)
    figures[_of(name if whole else "Grains", INTERCEPT)] = intercept
    figures |= {each: lines.mean_along(axis, spacing) for axis, each in enumerate(DIRECTIONS)}
    graded = subject.pixel_size and not whole
    figures[_of(None if whole else "Grains", G)] = (
        grain_size_number(intercept) if graded and intercept else None
    )
    figures |= zip(EXTENT, cv2.boundingRect(field.view(np.uint8))[2:], strict=True)
    sizes = whole.diameters if whole else np.zeros(0)
    return Measurement(subject, figures, phase_tints(found), sizes, whole, lines=lines.lines)


def _of(what: str | None, quantity: Quantity) -> Quantity:
    """Titled for the summary; or, if it is of nothing, left out of that."""
    return replace(
        quantity, summary=f"{what}, {quantity.summary}" if what and quantity.summary else ""
    )
