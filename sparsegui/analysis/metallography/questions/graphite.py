"""Cast iron: its graphite, and the matrix around it."""

from dataclasses import replace
from functools import partial
from statistics import fmean

import numpy as np

from sparsegui.analysis.metallography.measuring.measurement import (
    Measurement,
    Subject,
    Tint,
    phase_areas,
)
from sparsegui.analysis.metallography.measuring.particles import measure_particles, separate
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
from sparsegui.analysis.metallography.particles.cast_iron import (
    GRAPHITE,
    PEARLITE,
    find_graphite,
)
from sparsegui.analysis.metallography.settings import GraphiteSettings
from sparsegui.imaging.colours import DISTINCT
from sparsegui.imaging.image import UNLABELLED
from sparsegui.progress import Progress, span

AREA = percentage("area_percent", "Graphite, area")
NODULARITY = percentage("nodularity_percent", "Nodularity, by area")
BY_NUMBER = percentage("nodularity_by_count_percent", "Nodularity, by count", main=False)
PER_MM2 = averaged("nodules_per_mm2", "Nodules per mm²", main=True)
COUNT = Quantity("count", "Whole particles", main=True)
SIZE = averaged("nodule_diameter", "Mean nodule diameter", length=True)
FERRITE = percentage("ferrite_percent", "Ferrite, of the matrix")
PEARLITE_SHARE = percentage("pearlite_percent", "Pearlite, of the matrix")
SIZE_CLASS_FLOORS = (1000, 500, 250, 120, 60, 30, 15, 0)  # µm, of classes 1 to 8
SIZE_CLASSES = [
    Quantity(f"class_{number}_percent", title, title, decimals=0, pooling=fmean, rare=True)
    for number in range(1, len(SIZE_CLASS_FLOORS) + 1)
    for title in [f"Size class {number}, by count %"]
]
FEW_PARTICLES, FEW_PIXELS = 20, 15
MOST_GRAPHITE = 25  # per cent of the area; irons have 5 to 15


def segment(micrograph: Micrograph, settings: GraphiteSettings, progress: Progress) -> Segmentation:
    found = find_graphite(micrograph, settings.threshold, span(progress, 0, 0.8))
    (pause := partial(progress, 0.8, "Splitting"))()
    objects = separate(
        found.classes == GRAPHITE, micrograph.pixel_size or (1, 1), settings.split, pause
    )
    names = ("Ferrite", "Graphite", "Pearlite") if found.etched else ("Matrix", "Graphite")
    return segmentation_of(micrograph, names, found.classes, objects, found.threshold)


def measure(subject: Subject, settings: GraphiteSettings, progress: Progress) -> Measurement:
    """The area is of all graphite. The rest is of whole particles from the least size up."""
    found = subject.found
    assert found.objects
    progress(0, "Measuring")
    classes, etched = found.classes.labels, len(found.phases) > PEARLITE
    ferrite, graphite, pearlite = areas = phase_areas(classes, 3)
    whole = measure_particles(
        found.objects.labels, classes != UNLABELLED, subject.spacing, settings.smallest
    )
    nodules, count = whole.roundness >= settings.roundness, len(whole.areas)
    sized = np.digitize(whole.ferets, SIZE_CLASS_FLOORS) + 1 if subject.pixel_size else None
    figures: dict[Quantity, float | str | None] = {
        AREA: _percent(graphite, areas.sum()),
        NODULARITY: _percent(whole.areas[nodules].sum(), whole.areas.sum()),
        BY_NUMBER: _percent(nodules.sum(), count),
        PER_MM2: subject.per_mm2(int(nodules.sum()), areas.sum()),
        FERRITE: _percent(ferrite, ferrite + pearlite) if etched else None,
        PEARLITE_SHARE: _percent(pearlite, ferrite + pearlite) if etched else None,
        COUNT: count,
        SIZE: mean_of(whole.diameters[nodules]),
        **{
            each: None if sized is None else _percent(np.sum(sized == number), count)
            for number, each in enumerate(SIZE_CLASSES, 1)
        },
        replace(UNIT, main=False): subject.unit,
        THRESHOLD: found.threshold,
    }
    tints = [
        Tint("Small or cut", DISTINCT[4], GRAPHITE),
        Tint("Nodule", DISTINCT[2], numbers=whole.numbers[nodules]),
        Tint("Not round", DISTINCT[0], numbers=whole.numbers[~nodules]),
        *([Tint("Pearlite", DISTINCT[3], PEARLITE)] if etched else []),
    ]
    more: dict[str, list[object]] = {"Nodule": ["yes" if each else "no" for each in nodules]}
    more |= {} if sized is None else {"Size class": sized.tolist()}
    doubts = _doubts(
        graphite / areas.sum(), count, None if subject.pixel_size else settings.smallest
    )
    if subject.pixel_size and count and np.median(whole.ferets) < FEW_PIXELS * max(subject.spacing):
        doubts.append(
            "The particles are so few pixels wide that they seem rounder than they are. "
            "Use a higher magnification."
        )
    return Measurement(subject, figures, tints, whole.ferets, whole, more, more_doubts=doubts)


def _percent(part: float, whole: float) -> float | None:
    return float(100 * part / whole) if whole else None


def _doubts(share: float, count: int, smallest_pixels: float | None) -> list[str]:
    if not share:
        return ["No graphite was found."]
    doubts = []
    if 100 * share > MOST_GRAPHITE:
        doubts.append("This is more graphite than a cast iron holds; check the threshold.")
    if count < FEW_PARTICLES:
        doubts.append("There are too few whole particles for a sure nodularity; add more fields.")
    if smallest_pixels is not None:
        doubts.append(
            f"Without a pixel size, particles count from {smallest_pixels:g} pixels across, and "
            "there are no nodules per mm² or size classes."
        )
    return doubts
