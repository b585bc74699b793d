"""Fills the light centres of pores and nodules, but not the matrix that particles enclose."""

import cv2
import numpy as np

from sparsegui.analysis.metallography.measuring.particles import separate
from sparsegui.analysis.metallography.particles.contrast import Contrast
from sparsegui.analysis.metallography.particles.planes import Regions, depths_of, grown, square
from sparsegui.arrays import Array

THINNEST_WALL = 0.3  # of the depth at which a centre lies in its particle
# Of the way up to the matrix's level: enclosed matrix passes the first, and mostly the second.
LIGHT, DIM = 0.7, 0.85
ROUND_PARTICLE, ROUND_CENTRE = 0.62, 0.8  # the share of each that its largest disc fills


def with_centres(mask: Array, plane: Array, present: Array | None, contrast: Contrast) -> Array:
    enclosed = _enclosed(mask, present)
    if not enclosed.any():
        return mask
    filled = mask | enclosed
    holes, bodies, depths = Regions.of(enclosed, 4), Regions.of(filled), depths_of(filled)
    radii = holes.greatest(depths_of(enclosed))
    walled = radii <= (1 - THINNEST_WALL) * holes.greatest(depths)
    round_bodies = np.pi * bodies.greatest(depths) ** 2 >= ROUND_PARTICLE * bodies.areas
    lightest = holes.greatest(plane)
    centres = walled & (
        (lightest < contrast.at(DIM))
        | (np.pi * radii**2 >= ROUND_CENTRE * holes.areas)
        | (holes.sums(bodies.painted(round_bodies)) > 0)
    )
    if (light := centres & (lightest > contrast.at(LIGHT))).any():
        # What several touching particles stand around is matrix, whatever its shape.
        around = mask & bodies.painted(bodies.sums(holes.painted(light)) > 0)
        beside = cv2.dilate(separate(around, (1, 1), True).astype(np.float32), square(3))
        last, touching = holes.greatest(beside), beside > 0
        centres &= ~light | (holes.sums(touching & (beside != holes.painted(last))) == 0)
    return mask | holes.painted(centres)


def _enclosed(mask: Array, present: Array | None) -> Array:
    """What neither the edge nor a pixel that was left out can be reached from."""
    canvas = np.pad(mask.view(np.uint8), 1)
    cv2.floodFill(canvas, None, (0, 0), (1,))
    enclosed = canvas[1:-1, 1:-1] == 0
    if present is None or not enclosed.any():
        return enclosed
    holes = Regions.of(enclosed, 4)
    return holes.painted(holes.sums(grown(~present, square(3))) == 0)
