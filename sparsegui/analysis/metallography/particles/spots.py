"""Treats the spots that one threshold would get wrong: stains, and particles of another tone."""

import cv2
import numpy as np

from sparsegui.analysis.metallography.particles.contrast import Contrast
from sparsegui.analysis.metallography.particles.planes import (
    Regions,
    grown,
    level_at,
    opened,
    outline_of,
    slopes_of,
    square,
    within,
)
from sparsegui.arrays import Array

PALE = 0.5  # of full brightness: a soft spot that is no deeper is a stain
SOFT_EDGE = 1.15  # from foot to shoulder, over the width of what is thin
GREY = 0.28  # of full brightness: the least depth of a second kind of particle, such as sulphide
UNLIKE = 1.3  # the ratio of depths from which particles are of another tone
PLAIN = 0.85  # a plain particle's mean depth, over its greatest
MOST_SHIFT = 0.08  # of the depth


def stains_in(
    soft: Array, present: Array | None, contrast: Contrast, full: float, thin: int
) -> Array:
    """Spots past the threshold that are pale, and fade out where a particle would end."""
    mask = within(soft < contrast.at(0.5), present)
    deep = grown(soft < contrast.matrix - PALE * full, square(3))
    pale = grown(opened(mask & ~deep, square(3)), square(5)) & mask & ~deep
    if not pale.any():
        return pale
    spots, outline = Regions.of(pale), outline_of(mask)
    depths = contrast.matrix - (255.0 - spots.greatest(~soft))
    lengths = spots.sums(outline)
    slopes = spots.sums(slopes_of(soft) * outline) / lengths.clip(1)
    stains = (lengths > np.sqrt(spots.areas)) & (depths > SOFT_EDGE * thin * slopes)
    return grown(spots.painted(stains), square(5)) & ~deep


def with_tones_matched(
    plane: Array, soft: Array, present: Array | None, contrast: Contrast, full: float, thin: int
) -> Array:
    """Bring the half height of plain, sharp particles of other tones to the common threshold."""
    matrix, common = contrast.matrix, contrast.at(0.5)
    mask = within(soft < max(common, matrix - GREY / 2 * full), present)
    spots, inside = Regions.of(mask), ~grown(~mask, square(5))
    areas = spots.sums(inside)
    depths = matrix - spots.sums(soft * inside) / areas.clip(1)
    outline = outline_of(mask)
    slopes = spots.sums(slopes_of(soft) * outline) / spots.sums(outline).clip(1)
    other = (
        (areas > 0)
        & (depths > GREY * full)
        & ((depths * UNLIKE < contrast.depth) | (depths > UNLIKE * contrast.depth))
        & (depths > PLAIN * (matrix - 255.0 + spots.greatest(~soft)))
        & (depths < SOFT_EDGE * thin * slopes)
    )
    if not other.any():
        return plane
    own = cv2.dilate(spots.painted((depths * other).astype(np.uint8)), square(3))
    near = (own > 0) & ~(mask & ~spots.painted(other))
    depth, levels = own[near].astype(float), plane[near]
    # Paler ones stay paler, so that a lower threshold still leaves them out.
    bottom, heights = (
        np.minimum(matrix - depth, contrast.at(0.3)),
        2 * (levels - matrix) / depth + 1,
    )
    matched = plane.copy()
    matched[near] = np.rint(
        common + heights * np.where(heights > 0, matrix - common, common - bottom)
    ).clip(0, 255)
    return matched


def edge_level(plane: Array, present: Array | None, contrast: Contrast) -> float:
    """Half height, and a little more: a blur of σ takes πσ² from each particle's area."""
    half = contrast.at(0.5)
    mask = within(plane < half, present)
    outline = outline_of(mask) | outline_of(~mask)
    slope = level_at(cv2.convertScaleAbs(slopes_of(plane)), outline)
    if not slope or not outline.any():
        return half
    # The slope is taken across two pixels, which blurs it further.
    variance = max(contrast.depth**2 / (2 * np.pi * slope**2) - 0.5, 0)
    count = cv2.connectedComponents(opened(mask, square(3)).view(np.uint8))[0] - 1
    length = np.count_nonzero(outline) / 1.8
    # Particles only a few σ in radius never reach their own level, which makes up for the loss.
    radius = 2 * np.count_nonzero(mask) / length / np.sqrt(variance + 1e-6)
    outwards = count * np.pi * variance / length * np.interp(radius, [2.5, 4], [0, 1])
    return half + float(min(outwards * slope, MOST_SHIFT * contrast.depth))
