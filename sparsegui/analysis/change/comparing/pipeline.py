"""What changed between two pictures: place, match the light, weigh, outline."""

import math

import numpy as np

from sparsegui.analysis.change.comparing.describing import (
    coverage_notes,
    movement_notes,
    regions_of,
)
from sparsegui.analysis.change.comparing.evidence import weigh
from sparsegui.analysis.change.comparing.matching import laid, match
from sparsegui.analysis.change.comparing.placing import Placing, are_plainly_alike, judged, place
from sparsegui.analysis.change.comparing.regions import find_regions
from sparsegui.analysis.change.comparing.result import Comparison
from sparsegui.analysis.change.comparing.views import (
    ComparedImage,
    as_pixels,
    planes_for,
    scales_of,
    view_of,
)
from sparsegui.analysis.change.settings import CompareSettings
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.alignment.geometry import Shape, fitted, largest_move, zoom
from sparsegui.imaging.alignment.likeness import BLACK
from sparsegui.imaging.image import PixelSize
from sparsegui.progress import Progress, span

USUAL_VALUES, MOST_VALUES = 24e6, 150e6  # in all planes: 8 and 50 megapixels of colour
LEAST_SIDE, LONGEST_SIDE = 16, 30_000  # OpenCV warps nothing much longer
LEAST_AREA = 16  # working pixels
STEP = 1.25  # of the threshold, for a step of sensitivity
ONE_SCENE, WELL_ALIKE = 0.2, 0.4  # likeness: unrelated photographs and boards reached 0.16
ONE_SCENE_UNMOVED, UNMOVED = 0.12, 4  # chance seldom fits best within so few pixels of no movement
MOSTLY = 0.5
FAR_EXPOSED = 2.0  # a ratio of mean levels, which is about two stops


def compare_sources(
    a: ComparedImage,
    b: ComparedImage,
    settings: CompareSettings,
    pixel_size: PixelSize | None,
    progress: Progress,
) -> Comparison:
    for each in (each for each in (a, b) if min(each.shape) < LEAST_SIDE):
        raise InputError(f"{each.name}: is too small; a side needs {LEAST_SIDE} pixels.")
    count, (ends, b_ends) = planes_for(a, b), scales_of(a, b, shared=not settings.match_light)
    factor, b_factor = (_working_factor(each, settings.least_area) for each in (a, b))
    first = view_of(a, ends, factor, count, span(progress, 0, 0.05))
    second = view_of(b, b_ends, b_factor, count, span(progress, 0.05, 0.1))

    placing = _placing(a, b, first.grey, second.grey, settings.align, span(progress, 0.1, 0.2))
    second = laid(second, placing.transform, first.known.shape, span(progress, 0.2, 0.25))
    if np.count_nonzero(first.known & second.known) < LEAST_SIDE**2 / 2:
        raise InputError(f"{a.name} and {b.name} have no part in common to compare.")
    matched = match(first, second, settings, span(progress, 0.25, 0.5))

    evidence = weigh(first, matched, span(progress, 0.5, 0.85))
    threshold = STEP ** (CompareSettings.sensitivity - settings.sensitivity)
    least = settings.least_area / factor**2 or LEAST_AREA
    cells = find_regions(evidence, matched.known, threshold, least, span(progress, 0.85, 0.9))

    labels, compared = (_on_whole_grid(at, factor, a.shape) for at in (cells, matched.known))
    changes = list(map(np.subtract, matched.planes, first.planes))
    regions = regions_of(
        labels, factor, changes, evidence.score, pixel_size, span(progress, 0.9, 0.95)
    )
    aligned = as_pixels(matched.shown, a, ends, factor, span(progress, 0.95, 1))
    transform = zoom(b_factor) @ placing.transform @ np.linalg.inv(zoom(factor))
    notes = movement_notes(transform, a.shape, b.shape, matched.bent) + coverage_notes(
        compared, factor
    )
    if count < max(a.channels, b.channels):
        notes.append("Their channels differ, so only brightness was compared.")
    share = np.count_nonzero(cells) / np.count_nonzero(matched.known)
    doubt = _doubt(placing, share, [float(at.grey[matched.known].mean()) for at in (first, second)])
    return Comparison(regions, labels, compared, aligned, transform, notes, doubt)


def _working_factor(source: ComparedImage, least_area: int) -> int:
    """A large picture is reduced, but if it can be helped not so that `least_area` would vanish."""
    values = math.prod(source.shape) * max(3, source.channels)
    usual, least = (math.ceil((values / most) ** 0.5) for most in (USUAL_VALUES, MOST_VALUES))
    wanted = min(usual, math.isqrt(least_area // LEAST_AREA)) if least_area else usual
    return max(wanted, least, math.ceil(max(source.shape) / LONGEST_SIDE))


def _placing(
    a: ComparedImage, b: ComparedImage, fixed: Array, moving: Array, align: bool, progress: Progress
) -> Placing:
    if not align:
        return judged(fixed, moving, fitted(fixed.shape, moving.shape))
    placing = place(fixed, moving, progress)
    unmoved = a.shape == b.shape and largest_move(placing.transform, fixed.shape) < UNMOVED
    if placing.likeness >= (ONE_SCENE_UNMOVED if unmoved else ONE_SCENE):
        return placing
    if a.shape == b.shape and are_plainly_alike(fixed, moving):
        return Placing(np.eye(3), 1)
    raise InputError(
        f"{a.name} and {b.name} could not be aligned: they do not seem to show one scene from "
        "one place. If they lie on each other already, turn Align off."
    )


def _doubt(placing: Placing, changed_share: float, means: list[float]) -> str:
    if changed_share > MOSTLY or placing.likeness < WELL_ALIKE:
        why = "The pictures differ in most places, as in another season or from another viewpoint."
    elif max(means) > FAR_EXPOSED * max(min(means), BLACK):
        why = "One picture is far darker than the other."
    else:
        return ""
    return f"{why} Check each region, and expect some changes to be missed."


def _on_whole_grid(cells: Array, factor: int, shape: Shape) -> Array:
    return cells.repeat(factor, 1)[:, : shape[1]].repeat(factor, 0)[: shape[0]]
