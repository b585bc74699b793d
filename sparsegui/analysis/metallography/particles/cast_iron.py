"""Graphite in cast iron: its area, nodularity, count and sizes, and the matrix around it."""

from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.metallography.measuring.particles import (
    Particles,
    measure_particles,
    separate,
)
from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.analysis.metallography.particles.etched_iron import (
    Etching,
    etching_of,
    graphite_in,
    pearlite_in,
)
from sparsegui.analysis.metallography.particles.planes import plane_of, share_of, within
from sparsegui.analysis.metallography.particles.relief import Relief, relief_of
from sparsegui.analysis.metallography.particles.thresholding import (
    particles_under,
    remembered,
)
from sparsegui.arrays import Array
from sparsegui.imaging.image import UNLABELLED
from sparsegui.progress import Progress, silent, span

MATRIX, GRAPHITE, PEARLITE = range(3)  # in an etched field, MATRIX is the ferrite
SIZE_CLASS_FLOORS = (1000, 500, 250, 120, 60, 30, 15, 0)  # µm, of classes 1 to 8
FEW_PARTICLES = 20
MOST_GRAPHITE = 25  # per cent of the area; irons have 5 to 15
DOING = "Measuring graphite"


@dataclass(frozen=True)
class CastIron:
    """`classes` and `labels` are pictures; `nodules` has one truth for each of `particles`.

    The area is of all graphite. The other figures are of whole particles from `smallest` up, which
    is in µm, or without a scale in pixels. `size_counts` are of classes 1 to 8.
    """

    classes: Array
    labels: Array
    particles: Particles
    nodules: Array
    threshold: float
    smallest: float
    area_percent: float
    nodularity_percent: float | None
    nodules_per_mm2: float | None
    size_counts: tuple[int, ...] | None
    etched: bool
    ferrite_percent: float | None
    pearlite_percent: float | None
    doubts: tuple[str, ...]


def measure_cast_iron(
    micrograph: Micrograph,
    threshold: float | None = None,
    smallest: float = 10,
    least_roundness: float = 0.6,
    split: bool = True,
    progress: Progress = silent,
) -> CastIron:
    """Graphite is under `threshold`, which in an etched field parts it from pearlite.

    `smallest` is in µm. Without a scale, a pixel is taken for a micrometre in that limit alone.
    """
    present, scale = micrograph.present, micrograph.pixel_size
    relief, etching = remembered(micrograph, "iron", lambda: _survey(micrograph, progress))
    progress(0.5, DOING)
    if threshold is None:
        threshold = etching.threshold if etching else relief.threshold
    if etching:
        graphite = graphite_in(etching, present, threshold)
    else:
        graphite = particles_under(relief, present, threshold)
    classes, pearlite_percent = graphite.astype(np.uint8), None
    if etching:
        progress(0.7, DOING)
        pearlite = pearlite_in(etching, present, graphite)
        classes[pearlite] = PEARLITE
        pearlite_percent = 100 * share_of(pearlite, within(~graphite, present))
    if present is not None:
        classes[~present] = UNLABELLED

    progress(0.8, DOING)
    spacing = scale or (1.0, 1.0)
    labels = separate(graphite, spacing, split)
    particles = measure_particles(labels, present, spacing, smallest)
    nodules, areas = particles.roundness >= least_roundness, particles.areas
    square_mm = np.count_nonzero(classes != UNLABELLED) * spacing[0] * spacing[1] / 1e6
    area_percent = 100 * share_of(graphite, present)
    return CastIron(
        classes,
        labels,
        particles,
        nodules,
        threshold,
        smallest,
        area_percent,
        float(100 * areas[nodules].sum() / areas.sum()) if len(areas) else None,
        float(nodules.sum() / square_mm) if scale and square_mm else None,
        _size_counts(particles) if scale else None,
        etching is not None,
        None if pearlite_percent is None else 100 - pearlite_percent,
        pearlite_percent,
        _doubts(area_percent, len(areas), None if scale else smallest),
    )


def size_classes(ferets: Array) -> Array:
    """From 1, the largest, to 8, for largest dimensions in µm."""
    return np.digitize(ferets, SIZE_CLASS_FLOORS) + 1


def _size_counts(particles: Particles) -> tuple[int, ...]:
    counts = np.bincount(size_classes(particles.ferets) - 1, minlength=len(SIZE_CLASS_FLOORS))
    return tuple(counts.tolist())


def _survey(micrograph: Micrograph, progress: Progress) -> tuple[Relief, Etching | None]:
    plane, present = plane_of(micrograph), micrograph.present
    relief = relief_of(plane, present, bright=False, iron=True, progress=span(progress, 0, 0.4))
    progress(0.4, DOING)
    return relief, etching_of(plane, present, relief)


def _doubts(area_percent: float, count: int, smallest_pixels: float | None) -> tuple[str, ...]:
    if not area_percent:
        return ("No graphite was found.",)
    doubts = []
    if area_percent > MOST_GRAPHITE:
        doubts.append("This is more graphite than a cast iron holds; check the threshold.")
    if count < FEW_PARTICLES:
        doubts.append("There are too few whole particles for a sure nodularity; add more fields.")
    if smallest_pixels is not None:
        doubts.append(
            f"The pixel size is unknown, so particles count from {smallest_pixels:g} pixels "
            "across, and there are no nodules a mm² or size classes."
        )
    return tuple(doubts)
