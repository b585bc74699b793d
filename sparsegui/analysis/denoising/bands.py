"""A picture's detail at four sizes, and its energy in each square cell."""

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur, shrink

CELL, PLANES = 8, 3
GRAINS = 1, 2, 4, 8  # pixels: the size of each band's detail
SHARES = np.array([48, 12, 3, 1]) / 64  # of white noise's variance, by band
REACHES = 0, 0, 0.7, 1.2  # cells: a coarse band has too few values in one


def bands_of(planes: Array) -> list[Array]:
    """The frequency bands of H×W×3 planes.

    White noise has its own variance in every band, and a slope has none.
    """
    halved = (shrink(planes, grain) * np.float32(grain * np.sqrt(9 / 8)) for grain in GRAINS)
    return [each - cv2.blur(each, (3, 3), borderType=cv2.BORDER_REFLECT) for each in halved]


def energies_of(bands: list[Array]) -> Array:
    """Rows × columns of cells × planes × bands."""
    cells = (shrink(band * band, CELL // grain) for band, grain in zip(bands, GRAINS, strict=True))
    return np.stack(
        [blur(each, reach) if reach else each for each, reach in zip(cells, REACHES, strict=True)],
        axis=-1,
    )


def folded(planes: Array) -> Array:
    """H×W×C as 4C × H/2 × W/2, which is how the networks see every pixel at half the cost."""
    height, width, _ = planes.shape
    squares = planes.reshape(height // 2, 2, width // 2, 2, -1)
    return squares.transpose(1, 3, 4, 0, 2).reshape(-1, height // 2, width // 2)


def unfolded(planes: Array) -> Array:
    _, height, width = planes.shape
    squares = planes.reshape(2, 2, -1, height, width)
    return squares.transpose(3, 0, 4, 1, 2).reshape(2 * height, 2 * width, -1)
