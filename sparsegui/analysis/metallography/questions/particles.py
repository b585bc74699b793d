"""Particles and pores."""

from functools import partial

import numpy as np

from sparsegui.analysis.metallography.measuring.measurement import (
    Measurement,
    Subject,
    Tint,
    area_percents,
)
from sparsegui.analysis.metallography.measuring.particles import (
    default_smallest,
    measure_particles,
    separate,
)
from sparsegui.analysis.metallography.measuring.quantities import (
    THRESHOLD,
    UNIT,
    Quantity,
    averaged,
    mean_of,
    percentage,
)
from sparsegui.analysis.metallography.measuring.segmentation import Segmentation, segmentation_of
from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.analysis.metallography.particles.thresholding import find_particles_by_brightness
from sparsegui.analysis.metallography.settings import ParticleSettings
from sparsegui.imaging.colours import DISTINCT
from sparsegui.imaging.image import UNLABELLED
from sparsegui.progress import Progress, span

AREA = percentage("area_percent", "Area")
COUNT = Quantity("count", "Whole particles", "Whole particles", main=True, decimals=0, pooling=sum)
CUT = Quantity("cut", "Cut by the edge")
PER_MM2 = averaged("per_mm2", "Particles per mm²", main=True)
DIAMETER = averaged("diameter", "Mean diameter", length=True, main=True)
LONGEST = Quantity("longest", "Longest chord", "Longest chord", True, True, pooling=max)
ASPECT = averaged("aspect_ratio", "Mean aspect ratio")
ROUNDNESS = Quantity("roundness", "Mean roundness", "Mean roundness", decimals=2)
SMALLEST = Quantity("smallest", "Least size", main=True)


def segment(micrograph: Micrograph, settings: ParticleSettings, progress: Progress) -> Segmentation:
    found = find_particles_by_brightness(
        micrograph, settings.bright, settings.threshold, span(progress, 0, 0.7)
    )
    (pause := partial(progress, 0.7, "Splitting"))()
    objects = separate(found.mask, micrograph.pixel_size or (1, 1), settings.split, pause)
    names = "Matrix", "Particle"
    return segmentation_of(micrograph, names, found.mask, objects, found.threshold, found.doubts)


def measure(subject: Subject, settings: ParticleSettings, progress: Progress) -> Measurement:
    found = subject.found
    assert found.objects
    progress(0, "Measuring")
    objects, field, spacing = (
        found.objects.labels,
        found.classes.labels != UNLABELLED,
        subject.spacing,
    )
    smallest = default_smallest(spacing) if settings.smallest is None else settings.smallest
    whole = measure_particles(objects, field, spacing, smallest)
    progress(0.5, "Measuring")
    # A limit on the largest pore must not pass because the field's edge cuts that pore.
    longest = measure_particles(np.pad(objects, 1), None, spacing, 0).ferets.max(initial=0)
    figures: dict[Quantity, float | str | None] = {
        AREA: area_percents(found)[found.chosen],
        COUNT: len(whole.areas),
        CUT: whole.cut,
        PER_MM2: subject.per_mm2(len(whole.areas) + whole.cut / 2, np.count_nonzero(field)),
        DIAMETER: mean_of(whole.diameters),
        LONGEST: float(longest),
        SMALLEST: smallest,
        UNIT: subject.unit,
        ASPECT: mean_of(whole.aspect_ratios),
        ROUNDNESS: mean_of(whole.roundness),
        THRESHOLD: found.threshold,
    }
    tints = [
        Tint("Too small to count", DISTINCT[3], found.chosen),
        Tint("Cut by the edge", DISTINCT[4], numbers=whole.cut_numbers),
        Tint("Counted", DISTINCT[2], numbers=whole.numbers),
    ]
    return Measurement(subject, figures, tints, whole.diameters, whole)
