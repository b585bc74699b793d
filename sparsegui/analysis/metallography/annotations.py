"""What was drawn on a micrograph: a scale bar, and labels."""

import math
from dataclasses import dataclass

from sparsegui.arrays import Box


@dataclass(frozen=True)
class ScaleBar:
    """Its ends as x, y, and the `box` around it and its text, in the whole image's pixels."""

    start: tuple[float, float]
    end: tuple[float, float]
    box: Box

    @property
    def length(self) -> float:
        return math.dist(self.start, self.end)


@dataclass(frozen=True)
class Annotations:
    """The `boxes` that are left out of the picture. The `bar` may also lie in a data bar."""

    boxes: tuple[Box, ...] = ()
    bar: ScaleBar | None = None
