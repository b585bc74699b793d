"""The size and shape of a phase's separate regions."""

from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.image import PixelSize


@dataclass(frozen=True)
class Particles:
    """One entry a whole particle. `centres` are x and y in pixels; the rest is to scale.

    The axes are those of the ellipse with the same second moments. `cut` more touch the edge.
    """

    centres: Array
    areas: Array
    long_axes: Array
    short_axes: Array
    cut: int

    @property
    def diameters(self) -> Array:
        """Of the circle with the same area."""
        return 2 * np.sqrt(self.areas / np.pi)

    @property
    def aspect_ratios(self) -> Array:
        return self.long_axes / self.short_axes

    @property
    def roundness(self) -> Array:
        """The area over that of a circle as wide as the long axis."""
        return np.minimum(1, (self.diameters / self.long_axes) ** 2)


def find_particles(phase: Array, field: Array, spacing: PixelSize, smallest: int) -> Particles:
    """`phase` and `field` are masks. Pixels that touch at a corner belong together."""
    count, owners, sizes, centres = _regions(phase, 8)
    pixels = sizes[:, cv2.CC_STAT_AREA]
    inner = cv2.erode(field.astype(np.uint8), np.ones((3, 3), np.uint8), borderValue=(0,))
    counted = (pixels >= smallest) & (np.arange(count) > 0)
    cut = np.bincount(owners[inner == 0], minlength=count) > 0
    whole = counted & ~cut
    rows, columns = np.nonzero(whole[owners])
    owner = owners[rows, columns]
    across = (columns - centres[owner, 0]) * spacing[0]
    down = (rows - centres[owner, 1]) * spacing[1]
    wide, tall, skew = (
        np.bincount(owner, each, count)[whole] / pixels[whole]
        for each in (across**2, down**2, across * down)
    )
    wide, tall = wide + spacing[0] ** 2 / 12, tall + spacing[1] ** 2 / 12  # a pixel is no point
    middle, gap = (wide + tall) / 2, np.hypot((wide - tall) / 2, skew)
    return Particles(
        centres[whole],
        pixels[whole] * (spacing[0] * spacing[1]),
        4 * np.sqrt(middle + gap),
        4 * np.sqrt(middle - gap),
        int(np.count_nonzero(counted & cut)),
    )


def without_specks(mask: Array, smallest: int, connectivity: int = 8) -> Array:
    _, owners, sizes, _ = _regions(mask, connectivity)
    return mask & (sizes[:, cv2.CC_STAT_AREA] >= smallest)[owners]


def _regions(mask: Array, connectivity: int) -> tuple[int, Array, Array, Array]:
    return cv2.connectedComponentsWithStats(mask.astype(np.uint8), connectivity=connectivity)
