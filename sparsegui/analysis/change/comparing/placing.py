"""Where the second picture lies on the first, and how sure that is."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.change.comparing.repeats import among_repeats
from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import (
    fitted,
    footprint,
    largest_move,
    scale_of,
    similarity,
    warp,
    zoom,
)
from sparsegui.imaging.alignment.likeness import (
    CLEARLY_ALIKE,
    band,
    correlation,
    edge_directions,
    reduce,
)
from sparsegui.imaging.alignment.motion import Motion
from sparsegui.imaging.alignment.pyramid import Pyramid
from sparsegui.imaging.alignment.refine import IDENTITY, fit_motions, refine
from sparsegui.imaging.alignment.rough import is_plausible, rough_transforms
from sparsegui.imaging.filters import blur
from sparsegui.imaging.tones import comparable
from sparsegui.progress import Progress

ALIGNING_SIDE, JUDGING_SIDE = 1200, 320
LEAST_OVERLAP = 0.15  # of the smaller picture
SURE = 0.65  # likeness: no wider search is tried
CLEARLY_BETTER = 0.02  # likeness: a pattern fits in many places, and the nearest is meant
COST_A_NUMBER = 12  # what each more number of a motion must gain, in squared errors
WHOLE_PIXELS = 0.06  # a shift this near to whole pixels is taken for that, and needs no filter
MISPLACED = 8  # pixels of the judged copies
COARSE_SIDE, COARSELY_ALIKE = 80, 0.35  # unrelated pictures with one caption bar reached 0.27
MARKED = 1.5  # levels of band-pass
BLANK, SPARSE = 0.06, 0.3  # shares of a picture that are marked


@dataclass(frozen=True)
class Placing:
    """`likeness` is how much better the edges coincide than a little beside that place: up to 1."""

    transform: Array
    likeness: float


def place(fixed: Array, moving: Array, progress: Progress) -> Placing:
    """Place one grey picture on another. Ever wider searches are tried until one is convincing."""
    factors = [max(1, max(each.shape) / ALIGNING_SIDE) for each in (fixed, moving)]
    plain = reduce(fixed, factors[0]), reduce(moving, factors[1])
    # Equal tones help across exposures, but a large change upsets them.
    pairs = [plain] if (toned := comparable(plain)) is plain else [toned, plain]
    tries = ((pair, start) for pair in pairs for start in _starts(pair[0], pair[1], factors))
    best = Placing(IDENTITY, -1)
    for number, ((one, other), start) in enumerate(tries):
        progress(number / (5 * len(pairs)), "Aligning")
        found = judged(pairs[0][0], pairs[0][1], _refined(one, other, start))
        best = found if found.likeness > best.likeness + CLEARLY_BETTER else best
        if best.likeness >= SURE:
            break
    progress(0.9, "Aligning")
    transform = (
        zoom(factors[1]) @ among_repeats(*plain, best.transform) @ np.linalg.inv(zoom(factors[0]))
    )
    whole = similarity(1, 0, *np.rint(transform[:2, 2]))
    if largest_move(np.linalg.inv(whole) @ transform, fixed.shape) < WHOLE_PIXELS:
        transform = whole
    return Placing(transform, best.likeness)


def judged(fixed: Array, moving: Array, transform: Array, side: int = JUDGING_SIDE) -> Placing:
    if not is_plausible(transform):
        return Placing(IDENTITY, -1)
    scale = scale_of(transform, fixed.shape)
    factor = max(1, min(max(fixed.shape), max(moving.shape) / scale) / side)
    other_factor = max(1, factor * scale)
    one, other = reduce(fixed, factor), reduce(moving, other_factor)
    between = np.linalg.inv(zoom(other_factor)) @ transform @ zoom(factor)
    overlap = footprint(other.shape, between, one.shape)
    if overlap.sum() < LEAST_OVERLAP * min(one.size, moving.size / (factor * scale) ** 2):
        return Placing(IDENTITY, -1)
    other = warp(other, between, one.shape)
    # Stripes and ramps fit as well beside their place, but are no less the same for that.
    if (plain := correlation(band(one)[overlap], band(other)[overlap])) >= CLEARLY_ALIKE:
        return Placing(transform, plain)
    own, edges = edge_directions(one)[overlap], edge_directions(other)
    own -= own.mean(axis=0)
    steps = [(0, 0), *(MISPLACED * np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)]))]
    here, *beside = (correlation(own, np.roll(edges, step, (0, 1))[overlap]) for step in steps)
    return Placing(transform, here - float(np.mean(beside)))


def are_plainly_alike(fixed: Array, moving: Array) -> bool:
    """For two of one size with nothing fine to align by: are both blank but for a few marks, or
    alike as they lie beneath their noise?
    """
    small = [reduce(each, max(1, max(each.shape) / COARSE_SIDE)) for each in (fixed, moving)]
    marked = [np.mean(np.abs(blur(each, 0.8) - blur(each, 2)) > MARKED) for each in small]
    blank = min(marked) < BLANK and max(marked) < SPARSE
    return blank or judged(fixed, moving, IDENTITY, COARSE_SIDE).likeness >= COARSELY_ALIKE


def _starts(fixed: Array, moving: Array, factors: list[float]) -> Iterator[Array]:
    """As large as each other, then corner on corner, as a cropped copy may be."""
    yield (filling := fitted(fixed.shape, moving.shape))
    if not np.allclose(filling, cornered := zoom(factors[0] / factors[1])):
        yield cornered
    yield from rough_transforms(fixed, moving)


def _refined(fixed: Array, moving: Array, start: Array) -> Array:
    """The simplest motion that the tiles bear out, from `start` or from what is left after it."""
    scale = scale_of(start, fixed.shape)
    own, other = max(1, 1 / scale), max(1, scale)
    fixed, moving = reduce(fixed, own), reduce(moving, other)
    start = np.linalg.inv(zoom(other)) @ start @ zoom(own)
    fits = fit_motions(*refine(Pyramid.of(fixed), Pyramid.of(moving), start), fixed.shape).of
    simplest = min(Motion, key=lambda motion: fits[motion].cost + COST_A_NUMBER * motion)
    return np.asarray(zoom(other) @ fits[simplest].transform @ np.linalg.inv(zoom(own)))
