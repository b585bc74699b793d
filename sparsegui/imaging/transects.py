"""A map's values along a straight line."""

import math

import numpy as np
from scipy.ndimage import map_coordinates

from sparsegui.arrays import Array
from sparsegui.imaging.image import PixelSize

Line = tuple[tuple[float, float], tuple[float, float]]


def profile_along(values: Array, line: Line, size: PixelSize | None = None) -> tuple[Array, Array]:
    """Distances from the line's start, about a pixel apart, and the H×W `values` there.

    The line's ends are (x, y), with the first pixel's centre at (0, 0). Distances are in pixels, or
    with a pixel's `size` in µm.
    """
    start, end = np.array(line, float)
    count = max(2, math.ceil(math.dist(start, end)) + 1)
    columns, rows = np.linspace(start, end, count).T
    length = math.hypot(*(end - start) * (size or 1))
    found = map_coordinates(values, [rows, columns], order=1, mode="nearest")
    return np.linspace(0, length, count), found
