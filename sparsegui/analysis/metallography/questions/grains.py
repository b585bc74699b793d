"""Grain size."""

from typing import Any

import numpy as np

from sparsegui.analysis.metallography.grains.segmentation import segment_grains
from sparsegui.analysis.metallography.measuring.intercepts import (
    circle_intercepts,
    elongation,
    grain_size_number,
    region_intercepts,
)
from sparsegui.analysis.metallography.measuring.measurement import Lines, Measurement, Subject, Tint
from sparsegui.analysis.metallography.measuring.particles import measure_particles
from sparsegui.analysis.metallography.measuring.quantities import (
    G_A_DECADE_OF_COUNT,
    G_A_DECADE_OF_INTERCEPT,
    UNIT,
    Quantity,
    averaged,
    grain_size,
    mean_of,
    percentage,
)
from sparsegui.analysis.metallography.measuring.segmentation import (
    GROUND,
    Segmentation,
    segmentation_of,
)
from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.analysis.metallography.settings import GrainSettings
from sparsegui.imaging.colours import DISTINCT
from sparsegui.imaging.image import UNLABELLED
from sparsegui.progress import Progress

G = grain_size("g", "Grain size G", G_A_DECADE_OF_INTERCEPT, main=True)
G_ON_CIRCLES = grain_size("g_circles", "G on circles", G_A_DECADE_OF_INTERCEPT, main=True)
G_BY_COUNT = grain_size("g_planimetric", "G by count", G_A_DECADE_OF_COUNT, main=True)
INTERCEPT = averaged("intercept", "Mean intercept", length=True, main=True)
INTERCEPT_IN_PIXELS = Quantity("intercept_px", "Mean intercept, px")
DIAMETER = averaged("diameter", "Mean grain diameter", length=True)
LARGEST = Quantity("largest", "Largest grain", "Largest grain", length=True, pooling=max)
ELONGATION = Quantity("elongation", "Elongation", "Elongation", main=True, decimals=2)
COUNT = Quantity("count", "Grains", "Grains measured", main=True, decimals=0, pooling=sum)
PER_MM2 = Quantity("grains_per_mm2", "Grains per mm²")
SKIPPED = percentage("skipped_percent", "Skipped, area", main=False)

FEWEST = 15  # grains: with fewer, chance alone moves a field's G by some tenths
NO_GRAINS = "It shows no grains."
FEW_GRAINS = f"It shows fewer than {FEWEST} grains, so its own figure is rough."


def segment(micrograph: Micrograph, settings: GrainSettings, progress: Progress) -> Segmentation:
    found = segment_grains(micrograph, settings.twins, settings.skip_second_phase, progress)
    names, labels = ("Skipped", "Grains"), found.labels
    return segmentation_of(micrograph, names, labels > 0, labels, doubts=found.doubts)


def measure(subject: Subject, _: GrainSettings, progress: Progress) -> Measurement:
    assert subject.found.objects
    grains, classes = subject.found.objects.labels, subject.found.classes.labels
    field, spacing, pixels = classes != UNLABELLED, subject.spacing, np.count_nonzero(grains)
    progress(0, "Measuring")
    straight = region_intercepts(grains, field)
    intercept = straight.mean(spacing)
    on_circles, circles = circle_intercepts(grains, field, spacing)
    progress(0.5, "Measuring")
    whole = measure_particles(grains, field, spacing, 0)
    # A grain on the edge is half in the field, and one in each corner only a quarter.
    count = len(whole.areas) + max(0, whole.cut / 2 - 1)
    density, skipped = subject.per_mm2(count, pixels), np.count_nonzero(classes == GROUND)

    def number(length: float | None) -> float | None:
        return grain_size_number(length) if length and subject.pixel_size else None

    figures: dict[Quantity, float | str | None] = {
        G: number(intercept),
        G_ON_CIRCLES: number(on_circles),
        G_BY_COUNT: _number_by_count(density) if density else None,
        INTERCEPT: intercept,
        UNIT: subject.unit,
        INTERCEPT_IN_PIXELS: straight.mean((1, 1)),
        DIAMETER: mean_of(whole.diameters),
        LARGEST: float(whole.diameters.max(initial=0)) or None,
        ELONGATION: elongation(grains, field, spacing),
        COUNT: round(count) if intercept else None,
        PER_MM2: density or None,
        SKIPPED: 100 * skipped / (skipped + pixels) if skipped and intercept else None,
    }
    if not intercept:
        return Measurement(subject, figures, [], more_doubts=[NO_GRAINS])
    lines = Lines(
        np.concatenate([straight.lines.segments, circles.segments]),
        np.concatenate([straight.lines.crossings, circles.crossings]),
    )
    each_g = _number_by_count(1e6 / whole.areas) if subject.pixel_size else None
    return Measurement(
        subject,
        figures,
        [Tint("Skipped", DISTINCT[1], GROUND)] if skipped else [],
        whole.diameters,
        whole,
        {} if each_g is None else {"G": each_g.tolist()},
        lines,
        [FEW_GRAINS] if count < FEWEST else [],
    )


def _number_by_count(grains_per_mm2: Any) -> Any:
    return G_A_DECADE_OF_COUNT * np.log10(grains_per_mm2) - 2.954
