"""Where a picture lies: in a patient, on a stage, or on the earth."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sparsegui.arrays import Array

Vector = tuple[float, ...]


@dataclass(frozen=True)
class Position:
    """In µm: the `origin` is the first pixel's centre, or where the stage stood.

    `across` and `down` are unit vectors. In a patient x runs to the left, y to the back, z up.
    """

    origin: Vector
    across: Vector = (1, 0, 0)
    down: Vector = (0, 1, 0)

    @property
    def level(self) -> float:
        """How far along its own normal the plane lies."""
        return float(np.cross(self.across, self.down) @ self.origin)


@dataclass(frozen=True)
class Georeference:
    """Pixels count from the picture's corner.

    `transform` is the rows of the 2×3 matrix from a column and row to map coordinates. A picture
    without one has control `points`, each a column, row, 0, x, y and z. `system` is GeoTIFF's tags
    for the coordinate system, by code.
    """

    transform: Vector = ()
    points: tuple[Vector, ...] = ()
    system: tuple[tuple[int, Any], ...] = ()

    def resampled(self, to_source: Array) -> "Georeference":
        """Of a picture whose pixel centres this 3×3 matrix takes to those of the present one."""
        half = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
        corners = half @ to_source @ np.linalg.inv(half)
        back = np.linalg.inv(corners)[:2]
        return replace(
            self,
            transform=tuple((np.reshape(self.transform, (-1, 3)) @ corners).ravel().tolist()),
            points=tuple((*(back @ (*at[:2], 1)).tolist(), *at[2:]) for at in self.points),
        )
