"""Finds scratches and etched boundaries, tells them from graphite flakes, and wipes them out."""

from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.analysis.metallography.particles.planes import (
    Regions,
    counts_of,
    disc,
    grown,
    level_at,
    odd,
    side_of,
    square,
    within,
)
from sparsegui.arrays import Array

FAINTEST = 0.08  # of the matrix's level
SLENDER = 45  # length over width: more than a stringer of sulphide has
FRAGMENT = 8  # the same, for the broken bits of boundary in an etched field
NETWORK = 5  # sides of the field: the length of line from which it counts as etched
FLAKE_AREA = 0.012  # of the field: the least that is thin and black in a grey iron
FLAKE_SHARE = 0.25  # of all that is black


@dataclass(frozen=True)
class Lines:
    """`etched` says that there are too many for scratches."""

    mask: Array
    width: float
    etched: bool


def thin_width(plane: Array) -> int:
    """The width of the thickest line that a picture of this size is expected to have."""
    return odd(max(7, side_of(plane) / 150))


def find_lines(plane: Array, present: Array | None, matrix: float, noise: float) -> Lines:
    """Dark ones. `noise` is that of `plane`."""
    dips = _dips(plane)
    faint = within(dips > max(FAINTEST * matrix, 5 * noise, 4), present)
    halves = faint & (dips > cv2.dilate(dips, square(5)) // 2)
    systems = Regions.of(faint)
    areas, lengths = systems.sums(halves), systems.sums(_lengths(halves))
    slenderness = lengths**2 / areas.clip(1)
    long = slenderness > SLENDER
    length = lengths[long].sum()
    etched = bool(length > NETWORK * side_of(plane))
    mask = systems.painted(slenderness > FRAGMENT if etched else long)
    return Lines(mask, float(areas[long].sum() / max(length, 1)), etched)


def without_lines(plane: Array, lines: Lines) -> Array:
    if not lines.width:
        return plane
    shape = disc(min(odd(1.5 * lines.width + 3), thin_width(plane) + 2))
    closed = cv2.morphologyEx(plane, cv2.MORPH_CLOSE, shape)
    return np.where(grown(lines.mask, square(3)), closed, plane)


def has_flakes(plane: Array, present: Array | None, matrix: float, iron: bool) -> bool:
    """Whether the darkest matter is largely thin, and yet no network of boundaries.

    `iron` says that there must be graphite of some kind.
    """
    area, darkest = counts_of(plane, present).sum(), level_at(plane, present, 0.005)
    if darkest > (0.7 if iron else 0.5) * matrix:
        return False
    depth = matrix - darkest
    black = within(plane < darkest + 0.35 * depth, present)
    thin = np.count_nonzero(black & (_dips(plane) > depth / 3))
    thick = np.count_nonzero(black) - thin
    if thin < FLAKE_AREA * area or thin < FLAKE_SHARE * (thin + thick):
        return False
    if iron and thick < 2 * FLAKE_AREA * area:
        return True
    open_matrix = within(plane >= darkest + depth / 2, present)
    cells = Regions.of(open_matrix, 4).areas
    return bool(cells.max() > cells.sum() / 3)


def _dips(plane: Array) -> Array:
    return cv2.morphologyEx(plane, cv2.MORPH_BLACKHAT, square(thin_width(plane)))


def _lengths(mask: Array) -> Array:
    """Each pixel's share in the length of a line: half of its outline, by Crofton's formula."""
    sides = cv2.filter2D((~mask).view(np.uint8), -1, np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]]))
    return (sides * mask) * np.float32(np.pi / 8)
