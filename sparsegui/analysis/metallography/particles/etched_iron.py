"""Tells graphite, pearlite and ferrite apart in an etched cast iron."""

from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.analysis.metallography.measuring.particles import separate, without_specks
from sparsegui.analysis.metallography.particles.centres import with_centres
from sparsegui.analysis.metallography.particles.contrast import Contrast, inside_levels
from sparsegui.analysis.metallography.particles.lamellae import without_lamellae
from sparsegui.analysis.metallography.particles.lines import thin_width
from sparsegui.analysis.metallography.particles.planes import (
    Regions,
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

# Shares of the way from graphite's level up to ferrite's, set on one etched field.
BLACK, PEARLITE, NOT_FERRITE = 0.15, 0.65, 0.75
PLAIN = 0.03  # the most texture that ferrite has, on the same scale
LEAST_FERRITE = 0.02  # of the field
LEAST_PEARLITE = 0.05  # of the field, for one that shows no boundaries to count as etched
GREYER = 0.08  # than the threshold, that a round body may be
MOSTLY = 0.6
ROUND = 0.7  # of a body that its largest disc fills


@dataclass(frozen=True)
class Etching:
    """`contrast` is of graphite and ferrite; without ferrite, of graphite and pearlite."""

    plane: Array
    soft: Array
    contrast: Contrast
    pearlite: float
    ferritic: bool
    relief: Relief

    @property
    def threshold(self) -> float:
        return round((self.contrast.particles + self.pearlite) / 2, 1)


def etching_of(plane: Array, present: Array | None, relief: Relief) -> Etching | None:
    """None for a polished field."""
    noise = noise_of(plane, present)
    soft, soft_noise = softened(plane, noise)
    area = plane.size if present is None else np.count_nonzero(present)
    rough = Contrast(level_at(soft, present, 0.01), level_at(soft, present, 0.95))
    if rough.depth < 0.25 * rough.matrix:
        return None
    graphite = float(inside_levels(plane, soft, present)[int(rough.at(BLACK))])
    rough = Contrast(graphite, rough.matrix)
    texture = texture_of(soft, soft_noise)
    plain = within((texture < PLAIN * rough.depth) & (soft > rough.at(NOT_FERRITE)), present)
    ferritic = bool(np.count_nonzero(plain) > LEAST_FERRITE * area)
    around = square(thin_width(plane))
    matrix = within(~grown(opened(soft < rough.at(BLACK), square(3)), around), present)
    if not ferritic:
        level = level_at(soft, matrix)
        contrast = Contrast(graphite, level)
    else:
        contrast = Contrast(graphite, level_at(soft, plain))
        grey = opened(matrix & (blur(soft, 1.5) < contrast.at(NOT_FERRITE)), around)
        if not relief.etched and np.count_nonzero(grey) < LEAST_PEARLITE * area:
            return None
        # Stains and the shade around nodules are grey too, but paler than most pearlite.
        dark = opened(matrix & (soft < contrast.at(0.5)), around)
        grey = dark if np.count_nonzero(dark) > np.count_nonzero(grey) / 10 else grey
        level = min(level_at(soft, grey) if grey.any() else 255, contrast.at(PEARLITE))
    return Etching(quietened(plane, noise, contrast.depth), soft, contrast, level, ferritic, relief)


def graphite_in(etching: Etching, present: Array | None, threshold: float) -> Array:
    """Bodies that are mostly under the threshold, or round; and black cores within pearlite."""
    contrast, soft, flakes = etching.contrast, etching.soft, etching.relief.flakes
    black = within(soft < threshold, present)
    cleared = etching.relief.plane
    bodies = np.zeros_like(black)
    if etching.ferritic:
        dark = within(cleared < max(threshold, contrast.at(0.5)), present)
        dark = with_centres(dark, cleared, present, contrast)
        blobs, depths = Regions(separate(dark, (1, 1), split=True)), depths_of(dark)
        inner = depths > 1.5
        shares = blobs.sums(black & inner) / blobs.sums(inner).clip(1)
        rounds = np.pi * blobs.greatest(depths) ** 2 > ROUND * blobs.areas
        lenient = blobs.sums((soft < threshold + GREYER * contrast.depth) & inner)
        rounds &= lenient > MOSTLY * blobs.sums(inner)
        bodies = blobs.painted((shares > MOSTLY) | rounds)
    cores = with_centres(black & ~bodies, soft, present, contrast)
    cores = cores if flakes else opened(cores, disc(thin_width(soft)))
    spots = Regions.of(cores)
    darkness = spots.means(soft < (contrast.particles + threshold) / 2)
    radii = spots.greatest(depths_of(cores))
    rounds = (np.pi * radii**2 > ROUND * spots.areas) & (radii > thin_width(soft))
    solid = (darkness > 0.8) | (darkness > 0.5) & (radii > thin_width(soft))
    cores = spots.painted(darkness > 0.1 if flakes else rounds | solid)
    halfway = cv2.addWeighted(cv2.dilate(soft, square(5)), 0.5, soft, 0, contrast.particles / 2)
    return bodies | within(cores | (grown(cores, disc(5)) & (etching.plane < halfway)), present)


def pearlite_in(etching: Etching, present: Array | None, graphite: Array) -> Array:
    matrix, contrast = within(~graphite, present), etching.contrast
    if not etching.ferritic:
        return matrix
    edges, width = Contrast(etching.pearlite, contrast.matrix), thin_width(matrix)
    light = within(etching.plane >= edges.at(0.6), present)
    light = without_specks(without_lamellae(light, etching.plane, textured=False), width**2)
    dark = matrix & ~light
    broad = opened(dark & ~grown(graphite, disc(5)), disc(width))
    patches = Regions.of(broad)
    levels, large = patches.means(etching.soft), patches.greatest(depths_of(broad)) > 1.5 * width
    kept = (levels < edges.at(0.35)) & (large | (levels < contrast.at(0.45)))
    return dark & grown(patches.painted(kept), disc(width))
