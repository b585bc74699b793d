"""Where a picture lies: in a patient, on a stage, or on the earth."""

from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np

from sparsegui.arrays import Array

Vector = tuple[float, ...]

GRID = 5  # control points each way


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
class Scan:
    """Whom a medical file shows, and in which coordinates. It is only compared, never saved.

    `patient` is an ID, a name and a date of birth, any of which may be empty. Positions in one
    `frame_of_reference` are comparable. A file that is not `placed` has only made-up ones.
    `one_suv` is the value of a tracer that is spread evenly through the body, if that is known.
    """

    patient: tuple[str, str, str] = field(default=("", "", ""), repr=False)
    frame_of_reference: str = field(default="", repr=False)
    placed: bool = True
    one_suv: float | None = None

    def is_other_patient(self, other: "Scan") -> bool:
        return any(map(_contradict, self.patient, other.patient))

    def is_other_frame(self, other: "Scan") -> bool:
        return _contradict(self.frame_of_reference, other.frame_of_reference)


def _contradict(one: str, other: str) -> bool:
    return bool(one and other) and one != other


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

    def resampled(self, to_source: Array, shape: tuple[int, int] = (1, 1)) -> "Georeference":
        """Of a picture of `shape` whose pixel centres a 3×3 matrix takes to the present one's.

        No 2×3 matrix holds perspective, so a grid of control points then takes its place.
        """
        half = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
        corners = half @ to_source @ np.linalg.inv(half)
        back = np.linalg.inv(corners)
        if self.transform and corners[2, :2].any():
            to_map = np.vstack([np.reshape(self.transform, (2, 3)), [0, 0, 1]]) @ corners
            spots = product(*(np.linspace(0, side, GRID).tolist() for side in shape[::-1]))
            points = ((*at, 0, *_moved(to_map, at), 0) for at in spots)
            return replace(self, transform=(), points=tuple(points))
        return replace(
            self,
            transform=tuple((np.reshape(self.transform, (-1, 3)) @ corners).ravel().tolist()),
            points=tuple((*_moved(back, at), *at[2:]) for at in self.points),
        )


def _moved(transform: Array, point: Vector) -> Vector:
    x, y, depth = (transform @ (*point[:2], 1)).tolist()
    return x / depth, y / depth
