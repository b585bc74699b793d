"""A volume's values on another grid.

scipy's `affine_transform` is too slow to scroll with, and lets a missing voxel eat its neighbours.
"""

import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.volume import Grid, Volume
from sparsegui.kernels import kernel


def resliced(volume: Volume, grid: Grid) -> Array:
    """Trilinear, out to the faces of the outer voxels. NaN beyond, and where most is missing."""
    values = np.empty(grid.shape, np.float32)
    _interpolate(volume.values, np.linalg.solve(volume.grid.matrix, grid.matrix), values)
    return values


@kernel()
def _interpolate(source: Array, matrix: Array, target: Array) -> None:
    depth, height, width = source.shape
    for plane, row in np.ndindex(target.shape[:2]):
        start = matrix[:, 0] * plane + matrix[:, 1] * row + matrix[:, 3]
        for column in range(target.shape[2]):
            z = start[0] + matrix[0, 2] * column
            y = start[1] + matrix[1, 2] * column
            x = start[2] + matrix[2, 2] * column
            total = present = 0.0
            if -0.5 <= z <= depth - 0.5 and -0.5 <= y <= height - 0.5 and -0.5 <= x <= width - 0.5:
                z, y, x = max(z, 0.0), max(y, 0.0), max(x, 0.0)
                for corner in range(8):
                    at_z, by_z = _neighbour(z, corner & 4, depth)
                    at_y, by_y = _neighbour(y, corner & 2, height)
                    at_x, by_x = _neighbour(x, corner & 1, width)
                    value = source[at_z, at_y, at_x]
                    if not np.isnan(value):
                        total += by_z * by_y * by_x * value
                        present += by_z * by_y * by_x
            target[plane, row, column] = total / present if present >= 0.5 else np.nan


@kernel()
def _neighbour(place: float, after: int, count: int) -> tuple[int, float]:
    """The index before or `after` a place, and its weight."""
    before = int(place)
    return (min(before + 1, count - 1), place - before) if after else (before, 1 - place + before)
