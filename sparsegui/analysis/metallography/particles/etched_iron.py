"""Tells graphite, pearlite and ferrite apart in an etched cast iron."""

from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.analysis.metallography.measuring.particles import separate, without_specks
from sparsegui.analysis.metallography.particles.centres import with_centres
from sparsegui.analysis.metallography.particles.contrast import Contrast, inside_levels
from sparsegui.analysis.metallography.particles.lamellae import without_lamellae
from sparsegui.analysis.metallography.particles.planes import (
    Regions,
    area_of,
    depths_of,
    disc,
    grown,
    level_at,
    noise_of,
    opened,
    quietened,
    softened,
    square,
    texture_of,
    within,
)
from sparsegui.analysis.metallography.particles.relief import Relief
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur
from sparsegui.progress import Pause

# Shares of the way from graphite's level up to ferrite's, set on one etched field.
BLACK, PEARLITE, NOT_FERRITE = 0.15, 0.65, 0.75
PLAIN = 0.03  # the most texture that ferrite has, on the same scale
OUTSHINING = 0.08
FAINTEST = 0.25  # of the matrix's level, that graphite is darker
LEAST_FERRITE = 0.02  # of the field
LEAST_PEARLITE = 0.05  # of the field, for one that shows no boundaries to count as etched
GREYER = 0.08  # than the threshold, that a round body may be
MOSTLY = 0.6
RAGGED, ROUND = 0.45, 0.7  # of a body that its largest disc fills


@dataclass(frozen=True)
class Etching:
    """`contrast` is of graphite and ferrite; without ferrite, of graphite and pearlite.

    `smooth` is the plane without lamellae, unless the graphite is as thin as they are.
    """

    plane: Array
    smooth: Array
    contrast: Contrast
    pearlite: float
    ferritic: bool
    relief: Relief

    @property
    def threshold(self) -> float:
        return round((self.contrast.particles + self.pearlite) / 2, 1)


def etching_of(plane: Array, present: Array | None, relief: Relief, pause: Pause) -> Etching | None:
    """What the etch shows of an iron's matrix; None for a polished field."""
    noise = noise_of(plane, present)
    soft, soft_noise = softened(plane, noise)
    area = area_of(plane, present)
    rough = Contrast(level_at(soft, present, 0.01), level_at(soft, present, 0.95))
    if rough.depth < max(FAINTEST * rough.matrix, 1):
        return None
    graphite = float(inside_levels(plane, soft, present)[int(rough.at(BLACK))])
    rough = Contrast(graphite, rough.matrix)
    pause()
    texture = texture_of(soft, soft_noise, relief.thin)
    plain = within((texture < PLAIN * rough.depth) & (soft > rough.at(NOT_FERRITE)), present)
    ferrite, extent = level_at(soft, plain), area_of(soft, plain)
    # Pearlite too fine to resolve is plain as well, but then other lamellae are brighter.
    brighter = within(soft > ferrite + OUTSHINING * rough.depth + 3 * soft_noise, present)
    ferritic = bool(extent > max(LEAST_FERRITE * area, 5 * area_of(soft, brighter)))
    pause()
    around = square(relief.thin)
    matrix = within(~grown(opened(soft < rough.at(BLACK), square(3)), around), present)
    if not ferritic:
        level = level_at(soft, matrix)
        contrast = Contrast(graphite, level)
    else:
        contrast = Contrast(graphite, ferrite)
        grey = opened(matrix & (blur(soft, 1.5) < contrast.at(NOT_FERRITE)), around)
        if not relief.etched and np.count_nonzero(grey) < LEAST_PEARLITE * area:
            return None
        # Stains and the shade around nodules are grey too, but paler than most pearlite.
        dark = opened(matrix & (soft < contrast.at(0.5)), around)
        grey = dark if np.count_nonzero(dark) > np.count_nonzero(grey) / 10 else grey
        level = min(level_at(soft, grey) if grey.any() else 255, contrast.at(PEARLITE))
    pause()
    plane = quietened(plane, noise, contrast.depth)
    smooth = plane if relief.flakes else cv2.medianBlur(soft, relief.thin)
    return Etching(plane, smooth, contrast, level, ferritic, relief)


def graphite_in(etching: Etching, present: Array | None, threshold: float, pause: Pause) -> Array:
    """Whole bodies where they lie in ferrite, and black cores where they lie in pearlite."""
    contrast, plane = etching.contrast, etching.plane
    if etching.ferritic:
        graphite = _bodies(etching, present, threshold, pause)
        pause()
        graphite |= _cores(etching, within(~graphite, present), threshold)
        # Beside ferrite, the edge lies further out than the threshold.
        beside = grown(etching.smooth > contrast.at(NOT_FERRITE), square(7))
        cleared = np.maximum(plane, etching.relief.plane)
        graphite |= grown(graphite, disc(5)) & beside & (cleared < contrast.at(0.5))
    else:
        graphite = _cores(etching, within(np.ones(plane.shape, bool), present), threshold)
    pause()
    return with_centres(within(graphite, present), plane, present, contrast)


def _bodies(etching: Etching, present: Array | None, threshold: float, pause: Pause) -> Array:
    """Dark bodies that are graphite as a whole."""
    contrast, smooth = etching.contrast, etching.smooth
    cleared = np.maximum(etching.relief.plane, smooth)
    dark = within(cleared < max(threshold, contrast.at(0.5)), present)
    dark = with_centres(dark, cleared, present, contrast)
    blobs, depths = Regions(separate(dark, (1, 1), True, pause)), depths_of(dark)
    pause()
    inner, grey = depths > 1.5, smooth >= threshold + GREYER * contrast.depth
    # The less round, the blacker it must be: fine pearlite is nearly as dark as graphite.
    fills = np.pi * blobs.greatest(depths) ** 2 / blobs.areas
    ragged = threshold if etching.relief.flakes else (contrast.particles + threshold) / 2
    limits = np.interp(fills, [RAGGED, ROUND], [ragged, threshold + GREYER * contrast.depth])
    black = inner & (smooth < blobs.painted(limits.astype(np.float32)))
    bodies = blobs.painted(blobs.sums(black) > MOSTLY * blobs.sums(inner))
    # Less any pearlite that clings to them.
    width = etching.relief.thin
    beside = grown(smooth > contrast.at(NOT_FERRITE), disc(width + 2))
    rims = grown(bodies & ~grey, disc(width)) & beside
    return bodies & ((smooth < threshold) | ~grown(grey, square(3)) | rims)


def _cores(etching: Etching, where: Array, threshold: float) -> Array:
    """Dark colonies of pearlite pass the threshold too, but are neither as black nor as round."""
    contrast, width = etching.contrast, etching.relief.thin
    cores = where & (etching.smooth < threshold)
    blackest = etching.smooth < (contrast.particles + threshold) / 2
    if etching.relief.flakes:
        spots = Regions.of(cores)
        return spots.painted(spots.sums(blackest) > 0)
    cores = opened(with_centres(cores, etching.smooth, where, contrast), disc(width))
    spots = Regions.of(cores)
    radii = spots.greatest(depths_of(cores))
    inner = ~grown(~cores, square(3))
    darkness = spots.sums(blackest & inner) / spots.sums(inner).clip(1)
    rounds = np.pi * radii**2 > ROUND * spots.areas
    return spots.painted((darkness > 0.85) | ((radii > width) & (rounds | (darkness > 0.5))))


def pearlite_in(etching: Etching, present: Array | None, graphite: Array, pause: Pause) -> Array:
    matrix, contrast = within(~graphite, present), etching.contrast
    if not etching.ferritic:
        return matrix
    edges, width = Contrast(etching.pearlite, contrast.matrix), etching.relief.thin
    light = within(etching.plane >= edges.at(0.6), present)
    light = without_specks(without_lamellae(light, etching.plane, width, False, pause), width**2)
    dark = matrix & ~light
    broad = opened(dark & ~grown(graphite, disc(5)), disc(width))
    patches = Regions.of(broad)
    levels, large = patches.means(etching.smooth), patches.greatest(depths_of(broad)) > 1.5 * width
    kept = (levels < edges.at(0.35)) & (large | (levels < contrast.at(0.45)))
    return dark & grown(patches.painted(kept), disc(width))
