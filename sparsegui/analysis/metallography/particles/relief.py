"""A micrograph cleared of all that is no particle, so that one threshold finds them."""

from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.analysis.metallography.particles.contrast import Contrast, contrasts
from sparsegui.analysis.metallography.particles.lines import find_lines, has_flakes, without_lines
from sparsegui.analysis.metallography.particles.planes import (
    Regions,
    counts_of,
    depths_of,
    grown,
    level_at,
    noise_of,
    odd,
    outline_of,
    quantile,
    quietened,
    side_of,
    slopes_of,
    softened,
    square,
    within,
)
from sparsegui.arrays import Array
from sparsegui.imaging.filters import enlarge, fill_holes, shrink
from sparsegui.progress import Progress

DOING = "Finding particles"
FAINTEST = 0.12  # of the brighter of matrix and particles
PALE = 0.5  # likewise: a soft spot that is no deeper is a stain
SOFT_EDGE = 8.0  # pixels from foot to shoulder, in a field of one megapixel or less
MOTTLED = 0.2  # of the particles' depth: the range of a matrix of several tones
SURROUNDINGS = 5  # the width of a particle's surroundings, in radii of the largest ones


@dataclass(frozen=True)
class Relief:
    """Particles are dark in `plane`. `found` is false where nothing stands out from the matrix."""

    plane: Array
    contrast: Contrast
    found: bool
    etched: bool
    flakes: bool
    paler: Contrast | None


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
    darkest = _darkest(soft, present)
    flakes = has_flakes(soft, present, matrix, iron)
    progress(0.15, DOING)
    lines = find_lines(soft, present, matrix, soft_noise)
    if lines.width and not flakes:
        plane = without_lines(quietened(plane, noise, (matrix - darkest) / 2), lines)
        soft = softened(plane, noise)[0]
    progress(0.4, DOING)
    if not iron and (flat := _without_mottle(plane, soft, present)) is not None:
        plane, soft = flat, softened(flat, noise)[0]
    progress(0.55, DOING)
    found = _clear_contrasts(plane, soft, present, bright)
    progress(0.75, DOING)
    if found and (stains := _stains(soft, present, found[0], bright)).any():
        plane, soft = (np.where(stains, np.uint8(found[0].matrix), each) for each in (plane, soft))
        found = _clear_contrasts(plane, soft, present, bright)
    contrast = found[0] if found else Contrast(0, level_at(plane, present))
    paler = next((each for each in found if each.particles > contrast.at(0.5)), None)
    plane = quietened(plane, noise, contrast.depth)
    return Relief(plane, contrast, bool(found), lines.etched and not flakes, flakes, paler)


def _darkest(soft: Array, present: Array | None) -> float:
    counts = counts_of(soft, present)
    return float(quantile(counts, max(1e-4, 5 / max(counts.sum(), 5))))


def _brighter(contrast: Contrast, bright: bool) -> float:
    return 255 - contrast.particles if bright else contrast.matrix


def _clear_contrasts(
    plane: Array, soft: Array, present: Array | None, bright: bool
) -> list[Contrast]:
    found = contrasts(plane, soft, present)
    return [each for each in found if each.depth >= FAINTEST * _brighter(each, bright)]


def _without_mottle(plane: Array, soft: Array, present: Array | None) -> Array | None:
    """Where the matrix has grains or phases of several tones, bring them all to one."""
    rough = Contrast(_darkest(soft, present), level_at(soft, present))
    cores = within(soft < rough.at(0.25), present)
    if rough.depth < 1 or not cores.any():
        return None
    radius = float(np.quantile(depths_of(cores)[cores], 0.99))
    width = max(SURROUNDINGS * radius, side_of(plane) / 32, 15)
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


def _stains(soft: Array, present: Array | None, contrast: Contrast, bright: bool) -> Array:
    """Spots past the threshold that are pale, and fade out where a particle would end."""
    mask = within(soft < contrast.at(0.5), present)
    spots, outline = Regions.of(mask), outline_of(mask)
    depths = contrast.matrix - (255.0 - spots.greatest(~soft))
    slopes = spots.sums(slopes_of(soft) * outline) / spots.sums(outline).clip(1)
    edge = SOFT_EDGE * max(1, side_of(soft) / 1000)
    stains = (depths < PALE * _brighter(contrast, bright)) & (depths > edge * slopes)
    return grown(spots.painted(stains), square(5))
