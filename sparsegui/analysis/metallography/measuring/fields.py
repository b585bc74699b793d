"""Everything that is measured in one field of view."""

from dataclasses import dataclass, replace

import numpy as np

from sparsegui.analysis.metallography.measuring.fractions import phase_areas
from sparsegui.analysis.metallography.measuring.intercepts import (
    Intercepts,
    grain_intercepts,
    phase_intercepts,
)
from sparsegui.analysis.metallography.measuring.particles import (
    Particles,
    measure_particles,
    separate,
    without_specks,
)
from sparsegui.analysis.metallography.settings import MeasureSettings
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.image import UNLABELLED, PixelSize
from sparsegui.progress import Progress, silent, span


@dataclass(frozen=True)
class Measurement:
    """`particles` and `intercepts` are of one phase, in µm, or without a size, in pixels."""

    name: str
    pixel_size: PixelSize | None
    size: tuple[int, int]  # the width and height that were measured
    areas: Array
    particles: Particles
    intercepts: Intercepts

    @property
    def fractions(self) -> Array:
        return self.areas / self.areas.sum()

    @property
    def unit(self) -> str:
        return "µm" if self.pixel_size else "px"


def measure_field(
    name: str,
    labels: Array,
    count: int,
    phase: int,
    pixel_size: PixelSize | None,
    settings: MeasureSettings,
    progress: Progress = silent,
) -> Measurement:
    """`labels` number `count` phases. Where `phase` is the boundaries, there are no particles."""
    field = labels != UNLABELLED
    if not field.any():
        raise InputError(f"{name}: no pixel has a phase.")
    rows, columns = (np.flatnonzero(field.any(axis=axis)) for axis in (1, 0))
    window, corner = (
        np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1],
        (columns[0], rows[0]),
    )
    field, mask = field[window], labels[window] == phase
    scale = pixel_size or (1.0, 1.0), settings.smallest
    progress(0, "Measuring")
    bodies = without_specks(mask & (not settings.boundaries), settings.smallest)
    particles = measure_particles(separate(bodies, scale[0], split=False), field, scale[0], 0)
    intercepts = grain_intercepts if settings.boundaries else phase_intercepts
    lines = intercepts(mask, field, *scale, span(progress, 0.3, 1))
    return Measurement(
        name,
        pixel_size,
        field.shape[::-1],
        phase_areas(labels, count),
        replace(particles, centres=particles.centres + corner),
        replace(lines, segments=lines.segments + corner * 2, crossings=lines.crossings + corner),
    )
