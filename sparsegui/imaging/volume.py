"""A scanner's volume, and where its voxels lie in the patient.

Lengths are in millimetres. As in DICOM, x runs to the patient's left, y to the back and z up.
"""

from dataclasses import dataclass, replace
from itertools import permutations, product

import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.image import Tags
from sparsegui.imaging.scanners import SCANNERS

MILLIMETRE = 1000  # µm
# What the planes, rows and columns of an upright grid run along: to the feet, back and left.
UPRIGHT = np.array([[0, 0, -1], [0, 1, 0], [1, 0, 0]])


@dataclass(frozen=True, eq=False)
class Grid:
    """The 4×4 `matrix` takes a (plane, row, column, 1) to the centre of that voxel."""

    matrix: Array
    shape: tuple[int, ...]

    @classmethod
    def of(cls, steps: Array, origin: Array, shape: tuple[int, ...]) -> "Grid":
        """`steps` has a row for each axis."""
        return cls(np.vstack([np.column_stack([*steps, origin]), [0, 0, 0, 1]]), shape)

    @classmethod
    def of_slice(cls, tags: Tags, shape: tuple[int, ...]) -> "Grid | None":
        """One plane, whose step is a millimetre along its normal. None without a usable place."""
        if not (tags.position and tags.physical_size):
            return None
        across, down = np.array(tags.position.across), np.array(tags.position.down)
        if (length := np.linalg.norm(normal := np.cross(across, down))) < 0.5:
            return None
        width, height = np.divide(tags.physical_size, MILLIMETRE)
        steps = np.array([normal / length, height * down, width * across])
        return cls.of(steps, np.divide(tags.position.origin, MILLIMETRE), (1, *shape[:2]))

    @property
    def steps(self) -> Array:
        return self.matrix[:3, :3].T

    @property
    def spacing(self) -> Array:
        return np.linalg.norm(self.steps, axis=1)

    @property
    def voxel_volume(self) -> float:
        return float(abs(np.linalg.det(self.steps)))

    @property
    def capacity(self) -> float:
        return self.voxel_volume * float(np.prod(self.shape))

    @property
    def centre(self) -> Array:
        return self.point((np.array(self.shape) - 1) / 2)

    @property
    def corners(self) -> Array:
        return self.point(np.array(list(product(*((0, side - 1) for side in self.shape)))))

    @property
    def is_sheared(self) -> bool:
        """As by a tilted gantry."""
        directions = self.steps / self.spacing[:, None]
        return not np.allclose(directions @ directions.T, np.eye(3), atol=1e-3)

    def point(self, indices: Array) -> Array:
        return indices @ self.steps + self.matrix[:3, 3]

    def index(self, points: Array) -> Array:
        return (points - self.matrix[:3, 3]) @ np.linalg.inv(self.steps)

    def moved(self, motion: Array) -> "Grid":
        return replace(self, matrix=motion @ self.matrix)

    def coarser(self, factors: Array) -> "Grid":
        """From the same corner, with voxels so many times as long."""
        shape = np.maximum(np.array(self.shape) / factors + 1e-6, 1).astype(int)
        origin = self.point((np.minimum(factors, self.shape) - 1) / 2)
        return Grid.of(self.steps * factors[:, None], origin, tuple(shape.tolist()))

    def plane(self, number: int, axis: int = 0) -> "Grid":
        """One plane across an axis. The other two, in their order, are its rows and columns."""
        rest = [at for at in range(3) if at != axis]
        origin = self.point(number * np.eye(3)[axis])
        return Grid.of(self.steps[[axis, *rest]], origin, (1, *(self.shape[at] for at in rest)))

    def squared(self, longest: int) -> "Grid":
        """The same plane with square pixels: as fine as its finest, or else `longest` to a side."""
        spacing = self.spacing[1:]
        size = max(spacing.min(), (spacing * self.shape[1:]).max() / longest)
        return self.coarser(np.array([1, *(size / spacing)]))

    def upright(self) -> "Grid":
        """Square, with axes in the order of `UPRIGHT`. The slices stay planes of it."""
        directions = np.linalg.qr(self.steps[::-1].T)[0].T[::-1]
        spacing = np.abs(np.sum(self.steps * directions, axis=1))
        order = max(
            map(list, permutations(range(3))),
            key=lambda order: np.abs(directions[order] * UPRIGHT).sum(),
        )
        ways = np.where(np.sum(directions[order] * UPRIGHT, axis=1) < 0, -1, 1)
        steps = directions[order] * (ways * spacing[order])[:, None]
        square = Grid.of(steps, self.matrix[:3, 3], self.shape)
        reached = np.rint(square.index(self.corners)).astype(int)
        shape = tuple((np.ptp(reached, axis=0) + 1).tolist())
        return Grid.of(steps, square.point(reached.min(axis=0)), shape)


@dataclass(frozen=True, eq=False)
class Volume:
    """`values` are float32 in the unit of its `tags`, and NaN where nothing was measured.

    Its `name` is a file's or a folder's, which can give the patient away: it is never saved.
    """

    values: Array
    grid: Grid
    tags: Tags
    name: str
    notes: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return SCANNERS.get(self.tags.modality or "", self.name)

    def value_at(self, point: Array) -> float:
        """That of the voxel which holds the point."""
        index = np.rint(self.grid.index(point)).astype(int)
        inside = ((index >= 0) & (index < self.grid.shape)).all()
        return float(self.values[tuple(index)]) if inside else np.nan
