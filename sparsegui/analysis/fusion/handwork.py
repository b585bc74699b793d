"""What the user adds to a fusion by hand. Imports nothing heavy: the window keeps these."""

from dataclasses import dataclass

from sparsegui.errors import require
from sparsegui.imaging.identity import PictureId

FARTHEST = 1e7  # pixels: beyond any image, and within what OpenCV can draw

Point = tuple[float, float]


@dataclass(frozen=True)
class Retouch:
    """A stroke in its source's own pixels, so it stays in place however the result is aligned.

    One that `restores` brings back the fused pixels instead.
    """

    points: tuple[Point, ...]
    width: float
    restores: bool = False

    def __post_init__(self) -> None:
        near = self.points and all(abs(at) < FARTHEST for point in self.points for at in point)
        require(near and 0 < self.width < FARTHEST, "a stroke is impossible")


Strokes = tuple[tuple[PictureId, Retouch], ...]


@dataclass(frozen=True)
class AlignmentPoints:
    """The same spots in two `pictures`."""

    pairs: tuple[tuple[Point, Point], ...] = ()
    pictures: tuple[PictureId, ...] = ()
