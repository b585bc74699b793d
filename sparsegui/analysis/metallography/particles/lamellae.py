"""Parts a light phase from a dark one as a metallographer would.

Light lamellae belong to the dark phase that they lie in, and etched boundaries to the light one.
"""

import numpy as np

from sparsegui.analysis.metallography.particles.lines import ThinLines
from sparsegui.analysis.metallography.particles.planes import (
    Regions,
    depths_of,
    disc,
    grown,
    level_at,
    odd,
    opened,
    outline_of,
    shares_around,
    square,
)
from sparsegui.arrays import Array
from sparsegui.progress import Pause

FEWEST_BROAD = 0.08  # of the light phase: with less, all of it is fine and none is lamellae
CROWDED = 2.7  # edges across a window three lines wide; a lone vein has two
GRAIN_TO_LAMELLA = 1.4  # the widest lamella, over the mean depth of light grains
AMID_LIGHT = 0.55  # the most that is dark around a boundary
AMID_BROAD = 0.3  # of that window


def without_lamellae(light: Array, plane: Array, width: int, textured: bool, pause: Pause) -> Array:
    """Lamellae are thinner than `width`, or than coarse grains would have it.

    `textured` says that the dark phase has a pattern, whose light specks are its own too.
    """
    broad = opened(light, disc(width))
    if np.count_nonzero(broad) <= FEWEST_BROAD * np.count_nonzero(light):
        return light
    pause()
    if textured:
        coarsest = GRAIN_TO_LAMELLA * float(depths_of(light)[broad].mean())
        width = odd(np.clip(coarsest, width - 2, 3 * width))
        broad = opened(light, disc(width))
    pause()
    thin, window = light & ~grown(broad, square(3)), 3 * width
    edges = shares_around(outline_of(light) & thin, window) * window / 0.9
    colonies = (edges > CROWDED) & (shares_around(broad, window) < AMID_BROAD)
    colonies = grown(colonies, disc(2 * width + 1))
    pause()
    pieces = Regions.of(thin)
    if not textured:
        return light & ~(pieces.painted(pieces.areas > width**2) & colonies)
    pause()
    grains = Regions.of(broad)
    gaps = (grains.means(colonies) > 0.7) & (grains.areas < window**2)
    pause()
    broad &= ~grains.painted(gaps)
    light = light & (grown(broad, square(3)) | ~colonies)
    bodies = Regions.of(light)
    pause()
    plateau = bodies.greatest(plane) >= level_at(plane, broad, 0.1)
    return bodies.painted((bodies.sums(broad) > 0) | (plateau & (bodies.areas > width**2)))


def without_boundaries(dark: Array, lines: ThinLines) -> Array:
    if not lines.mask.any():
        return dark
    thin = dark & ~opened(dark, lines.shape) & grown(lines.mask, square(3))
    return dark & ~(thin & (shares_around(dark, 4 * len(lines.shape)) < AMID_LIGHT))
