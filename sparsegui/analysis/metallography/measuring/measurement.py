"""Everything that is measured in one field of view, whatever the question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import SupportsInt

import numpy as np

from sparsegui.analysis.metallography.measuring.particles import Particles
from sparsegui.analysis.metallography.measuring.quantities import Quantity
from sparsegui.analysis.metallography.measuring.segmentation import Segmentation
from sparsegui.arrays import Array, Colour
from sparsegui.imaging.image import UNLABELLED, PixelSize

Figures = Mapping[Quantity, float | str | None]


@dataclass(frozen=True)
class Subject:
    """A field whose regions are known, ready to be measured."""

    name: str
    pixel_size: PixelSize | None
    found: Segmentation

    @property
    def spacing(self) -> PixelSize:
        return self.pixel_size or (1.0, 1.0)

    @property
    def unit(self) -> str:
        return "µm" if self.pixel_size else "px"

    def per_mm2(self, count: float, pixels: SupportsInt) -> float | None:
        area = int(pixels) * self.spacing[0] * self.spacing[1] / 1e6
        return count / area if self.pixel_size and area else None


@dataclass(frozen=True)
class Tint:
    """A colour on the picture: of the phase at this `place`, or of the objects of these `numbers`.

    A later tint covers an earlier.
    """

    name: str
    colour: Colour
    place: int | None = None
    numbers: Array | None = None


@dataclass(frozen=True)
class Lines:
    """Some of the test lines: `segments` as x, y, x, y, and `crossings` as x, y."""

    segments: Array = field(default_factory=lambda: np.zeros((0, 4)))
    crossings: Array = field(default_factory=lambda: np.zeros((0, 2)))


@dataclass(frozen=True)
class Measurement:
    """Lengths are in the subject's unit. `sizes` go into the histogram.

    `particles` are the whole grains or particles, and `more` their further columns by title.
    """

    subject: Subject
    figures: Figures
    tints: Sequence[Tint]
    sizes: Array = field(default_factory=lambda: np.zeros(0))
    particles: Particles | None = None
    more: Mapping[str, Sequence[object]] = field(default_factory=dict)
    lines: Lines = field(default_factory=Lines)
    more_doubts: Sequence[str] = ()

    @property
    def doubts(self) -> list[str]:
        return [*self.subject.found.doubts, *self.more_doubts]

    def record(self) -> dict[str, float | str | None]:
        """For a script."""
        size = self.subject.pixel_size
        figures = {each.key.lower(): value for each, value in self.figures.items()}
        return {"pixel_size_um": size[0] if size else None, **figures}


def phase_areas(labels: Array, count: int) -> Array:
    """Each phase's area, in pixels."""
    return np.array([np.count_nonzero(labels == phase) for phase in range(min(count, UNLABELLED))])


def phase_fractions(labels: Array, names: Sequence[str]) -> dict[str, float]:
    """Each phase's share, from 0 to 1, of the pixels that are not left out."""
    areas = phase_areas(labels, len(names))
    return dict(zip(names, (areas / max(1, areas.sum())).tolist(), strict=True))


def area_percents(found: Segmentation) -> list[float]:
    areas = phase_areas(found.classes.labels, len(found.phases))
    return (100 * areas / max(1, areas.sum())).tolist()


def phase_tints(found: Segmentation) -> list[Tint]:
    shares = enumerate(zip(found.phases, area_percents(found), strict=True))
    return [Tint(f"{at.name}: {share:.1f}%", at.colour, place) for place, (at, share) in shares]
