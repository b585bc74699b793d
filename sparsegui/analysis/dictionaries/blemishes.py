"""What the user has painted over on a picture."""

from dataclasses import dataclass

import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.identity import PictureId
from sparsegui.imaging.strokes import draw_stroke


@dataclass(frozen=True)
class Daub:
    points: tuple[tuple[float, float], ...]
    width: int
    erases: bool = False


@dataclass(frozen=True)
class Blemishes:
    picture: PictureId
    daubs: tuple[Daub, ...] = ()

    def mask(self, shape: tuple[int, ...]) -> Array:
        painted = np.zeros(shape, np.uint8)
        for daub in self.daubs:
            draw_stroke(painted, daub.points, daub.width, int(not daub.erases))
        return painted.view(bool)
