"""Placing many frames at once, so that the errors of single fits do not add up along a chain.

This is a bundle adjustment in the plane: Gauss-Newton steps on the fits of all linked pairs.
"""

import heapq
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.alignment.motion import OUTLIER, Motion
from sparsegui.imaging.alignment.refine import IDENTITY, Fits

Pair = tuple[int, int]

ROUNDS = 4
STRAINED = 0.5  # a link that the others pull this far from its own fit counts half


def adjust(fits: Mapping[Pair, Fits], tree: Sequence[Pair], motion: Motion) -> list[Array]:
    """Transforms from frame 0 to every frame. `tree` reaches them all, each from one before it."""
    transforms, motions = [IDENTITY] * (len(tree) + 1), fits[tree[0]].motions
    for known, new in tree:
        step = fits[min(known, new), max(known, new)].of[motion].transform
        transforms[new] = (step if known < new else np.linalg.inv(step)) @ transforms[known]
    for _ in range(ROUNDS if len(fits) > len(tree) else 0):
        equations = {}
        for (fixed, moving), each in fits.items():
            gap, strain = _strain(each, motion, transforms[fixed], transforms[moving])
            information = each.of[motion].information / (1 + strain / STRAINED)
            information += each.motions.stiffness[:motion, :motion]
            carried = motions.carried(transforms[fixed], each.motions)[:motion, :motion]
            pull = carried.T @ information
            equations[fixed, moving] = pull @ carried, pull @ gap
        steps = solve_differences(equations, len(transforms))
        transforms = [motions.moved(*each) for each in zip(transforms, steps, strict=True)]
    return transforms


def total_cost(fits: Mapping[Pair, Fits], transforms: Sequence[Array], motion: Motion) -> float:
    """About the cost of all the matches, with the frames placed so."""
    total = 0.0
    for (fixed, moving), each in fits.items():
        strain = _strain(each, motion, transforms[fixed], transforms[moving])[1]
        total += each.of[motion].cost + each.count * OUTLIER**2 * np.log1p(strain / OUTLIER**2)
    return total


def _strain(fits: Fits, motion: Motion, fixed: Array, moving: Array) -> tuple[Array, float]:
    """The step from where a pair lies to its own best fit, and what that saves for each match."""
    fit = fits.of[motion]
    gap = fits.motions.between(moving @ np.linalg.inv(fixed), fit.transform)[:motion]
    return gap, float(gap @ fit.information @ gap / max(fits.count, 1))


def solve_differences(equations: Mapping[Pair, tuple[Array, Array]], count: int) -> Array:
    """The least-squares steps, with step 0 held at zero, given for pairs (i, j) the normal
    equations A (step j - step i) = b.

    Frames with few links are eliminated first, which takes linear time for a stack.
    """
    size = len(next(iter(equations.values()))[1])
    rows: list[dict[int, Array]] = [
        defaultdict(lambda: np.zeros((size, size))) for _ in range(count)
    ]
    vectors = np.zeros((count, size))
    for (one, other), (matrix, vector) in equations.items():
        for own, partner, sign in ((one, other, -1), (other, one, 1)):
            rows[own][own] += matrix
            vectors[own] += sign * vector
            if partner:
                rows[own][partner] -= matrix
    waiting, eliminated = sorted((len(rows[at]), at) for at in range(1, count)), {}
    while waiting:
        links, at = heapq.heappop(waiting)
        if at in eliminated or links != len(rows[at]):
            continue
        inverse = eliminated[at] = np.linalg.inv(rows[at].pop(at))
        for partner in rows[at]:
            share = rows[partner].pop(at) @ inverse
            vectors[partner] -= share @ vectors[at]
            for other, block in rows[at].items():
                rows[partner][other] -= share @ block
            heapq.heappush(waiting, (len(rows[partner]), partner))
    steps = np.zeros((count, size))
    for at, inverse in reversed(eliminated.items()):
        known = sum(block @ steps[other] for other, block in rows[at].items())
        steps[at] = inverse @ (vectors[at] - known)
    return steps
