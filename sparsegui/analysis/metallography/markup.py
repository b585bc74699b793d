"""What the user draws on a measured field: corrections, rulers, and the points of a count."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from sparsegui.analysis.metallography.adjustment import Polygon
from sparsegui.errors import require
from sparsegui.imaging.identity import PictureId
from sparsegui.imaging.image import PixelSize
from sparsegui.imaging.lengths import length_text

THINNEST_REGION = 3  # pixels
Points = tuple[tuple[float, float], ...]
"""Each is x and y, in pixels from the image's corner."""


@dataclass(frozen=True)
class Correction:
    """A stroke that cuts grains or particles in two, joins them, or drops them.

    Its `subject` names what was being measured, so that a cut through a grain cuts no pore.
    """

    subject: str
    action: Literal["cut", "join", "drop"]
    points: Points

    def __post_init__(self) -> None:
        require(self.points, "a correction lies nowhere")


@dataclass(frozen=True)
class Ruler:
    """Two points give a length. Four give the angle between two lines."""

    points: Points

    def __post_init__(self) -> None:
        require(len(self.points) in (2, 4), "a ruler has the wrong number of ends")

    def reading(self, pixel_size: PixelSize | None) -> str:
        wide, tall = pixel_size or (1, 1)
        ends = [complex(x * wide, y * tall) for x, y in self.points]
        if len(ends) == 2:
            length = abs(ends[1] - ends[0])
            return length_text(float(f"{length:.3g}")) if pixel_size else f"{length:.1f} px"
        # Each arm points away from where the two come closest, however it was dragged.
        corner = min(((a, b) for a in (0, 1) for b in (2, 3)), key=lambda at: _apart(ends, *at))
        first, second = (ends[at ^ 1] - ends[at] for at in corner)
        turn = first * second.conjugate()
        return f"{abs(math.degrees(math.atan2(turn.imag, turn.real))):.1f}°"


@dataclass(frozen=True)
class CountedPoint:
    """The user saw the phase of this number at this pixel."""

    subject: str
    x: int
    y: int
    phase: int


@dataclass(frozen=True)
class Markup:
    """It is for one `picture`, and applies to no other."""

    picture: PictureId | None = None
    corrections: tuple[Correction, ...] = ()
    rulers: tuple[Ruler, ...] = ()
    counted: tuple[CountedPoint, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.corrections or self.rulers or self.counted)

    def about(self, subject: str) -> "Markup":
        corrections = tuple(each for each in self.corrections if each.subject == subject)
        counted = tuple(each for each in self.counted if each.subject == subject)
        return Markup(self.picture, corrections, self.rulers, counted)

    def without(self, subject: str) -> "Markup":
        corrections = tuple(each for each in self.corrections if each.subject != subject)
        counted = tuple(each for each in self.counted if each.subject != subject)
        return Markup(self.picture, corrections, self.rulers, counted)


def region_of(points: Points, included: bool) -> Polygon | None:
    """A line that encloses next to nothing is a rectangle's diagonal. A click is no region."""
    (x0, y0), (x1, y1), (xs, ys) = points[0], points[-1], zip(*points, strict=True)
    width, height = max(xs) - min(xs), max(ys) - min(ys)
    area = abs(sum(a[0] * b[1] - a[1] * b[0] for a, b in pairwise([*points, points[0]]))) / 2
    straight = math.dist(points[0], points[-1]) > 0.9 * math.hypot(width, height)
    if min(width, height) < THINNEST_REGION:
        return None
    corners = (x0, y0), (x1, y0), (x1, y1), (x0, y1)
    return Polygon(corners if straight and area < width * height / 4 else points, included)


def _apart(ends: list[complex], first: int, second: int) -> float:
    return abs(ends[first] - ends[second])
