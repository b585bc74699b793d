"""A micrograph cleared of all that is no particle, so that one threshold finds them."""

from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from sparsegui.analysis.metallography.particles.contrast import Contrast, contrasts
from sparsegui.analysis.metallography.particles.lines import find_lines, without_lines
from sparsegui.analysis.metallography.particles.planes import (
    counts_of,
    depths_of,
    grown,
    level_at,
    noise_of,
    odd,
    quantile,
    quietened,
    side_of,
    softened,
    square,
    within,
)
from sparsegui.analysis.metallography.particles.spots import (
    edge_level,
    stains_in,
    with_tones_matched,
)
from sparsegui.arrays import Array
from sparsegui.imaging.filters import enlarge, fill_holes, shrink
from sparsegui.progress import Progress

DOING = "Finding particles"
# The least depth of particles, as a share of full brightness: in a plain matrix; in one that is
# etched or mottled; and unless they are this many times the matrix's scatter.
FAINTEST, FAINTEST_ETCHED, FAINT, FAINT_CLEAR = 0.12, 0.4, 0.25, 8
MOTTLED = 0.2  # of the particles' depth: the range of a matrix of several tones
SURROUNDINGS = 5  # the width of a particle's surroundings, in radii of the largest ones


@dataclass(frozen=True)
class Relief:
    """Particles are dark in `plane`, and under `threshold`; it is zero if nothing stands out."""

    plane: Array
    contrast: Contrast
    threshold: float
    thin: int
    etched: bool
    flakes: bool


def relief_of(
    plane: Array, present: Array | None, bright: bool, iron: bool, progress: Progress
) -> Relief:
    """`iron` says that thin black matter is graphite, and that pearlite is to stay as it is."""
    progress(0, DOING)
    plane = ~plane if bright else plane
    matrix, noise = level_at(plane, present, 0.7), noise_of(plane, present)
    if present is not None:
        plane = np.where(present, plane, np.uint8(matrix))
    soft, soft_noise = softened(plane, noise)
    lines = find_lines(soft, present, matrix, soft_noise, iron, partial(progress, 0, DOING))
    progress(0.3, DOING)
    if lines.mask.any():
        step = (matrix - _darkest(soft, present)) / 2
        plane = without_lines(quietened(plane, noise, step), lines)
        soft = softened(plane, noise)[0]
    progress(0.4, DOING)
    plain, kind = not lines.etched, (lines.thin, lines.etched, lines.flakes)
    if not iron and (flat := _without_mottle(plane, soft, present, lines.thin)) is not None:
        plane, soft, plain = flat, softened(flat, noise)[0], False
    progress(0.5, DOING)
    contrast = _clearest(plane, soft, present, bright, plain)
    progress(0.7, DOING)
    if (
        contrast
        and (
            stains := stains_in(soft, present, contrast, _full(contrast, bright), lines.thin)
        ).any()
    ):
        plane, soft = (np.where(stains, np.uint8(contrast.matrix), each) for each in (plane, soft))
        progress(0.75, DOING)
        contrast = _clearest(plane, soft, present, bright, plain)
    progress(0.8, DOING)
    if not contrast:
        contrast = Contrast(0, level_at(plane, present))
        return Relief(quietened(plane, noise, matrix), contrast, 0, *kind)
    plane = quietened(plane, noise, contrast.depth)
    if plain and not iron:
        plane = with_tones_matched(
            plane, soft, present, contrast, _full(contrast, bright), lines.thin
        )
    progress(0.9, DOING)
    threshold = round(edge_level(plane, present, contrast), 1)
    return Relief(plane, contrast, threshold, *kind)


def _darkest(soft: Array, present: Array | None) -> float:
    counts = counts_of(soft, present)
    return float(quantile(counts, max(1e-4, 5 / max(counts.sum(), 5))))


def _full(contrast: Contrast, bright: bool) -> float:
    """The brightness of the brighter of matrix and particles, in the picture as it was."""
    return 255 - contrast.particles if bright else contrast.matrix


def _clearest(
    plane: Array, soft: Array, present: Array | None, bright: bool, plain: bool
) -> Contrast | None:
    for each in contrasts(plane, soft, present):
        least = FAINT if each.depth < FAINT_CLEAR * each.scatter else FAINTEST
        if each.depth >= (least if plain else FAINTEST_ETCHED) * _full(each, bright):
            return each
    return None


def _without_mottle(plane: Array, soft: Array, present: Array | None, thin: int) -> Array | None:
    """Where the matrix has grains or phases of several tones, bring them all to one."""
    rough = Contrast(_darkest(soft, present), level_at(soft, present))
    cores = within(soft < rough.at(0.25), present)
    if rough.depth < 1 or not cores.any():
        return None
    radius = float(np.quantile(depths_of(cores)[cores], 0.99))
    width = max(SURROUNDINGS * radius, min(side_of(plane) / 32, 5 * thin), 15)
    factor = max(1, round(width / 15))
    known = shrink(within(~grown(cores, square(5)), present).astype(np.float32), factor) > 0.99
    if known.mean() < 0.2:
        return None
    ground: Array = fill_holes(shrink(soft, factor), known).astype(np.uint8)
    ground = cv2.medianBlur(ground, odd(width / factor))
    low, middle, high = (level_at(ground, known, share) for share in (0.1, 0.5, 0.9))
    if high - low < MOTTLED * rough.depth:
        return None
    heights = (ground.astype(np.float32) - rough.particles).clip(rough.depth / 2)
    gains = enlarge((middle - rough.particles) / heights, factor, plane.shape)
    flat = (plane - np.float32(rough.particles)) * gains + rough.particles
    return cv2.convertScaleAbs(flat.clip(0))
