"""Finds scratches and etched boundaries, tells them from graphite flakes, and wipes them out."""

from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.analysis.metallography.particles.planes import (
    Regions,
    area_of,
    closed_over,
    disc,
    grown,
    level_at,
    odd,
    share_of,
    side_of,
    square,
    thin_width,
    within,
)
from sparsegui.arrays import Array
from sparsegui.progress import Pause

FAINTEST = 0.08  # of the matrix's level
SLENDER = 35  # length over width: more than a stringer of sulphide has
FRAGMENT = 8  # the same, for the broken bits of boundary in an etched field
SHORTEST = 10  # of a scratch, in widths of the thickest line
NETWORK = 5  # sides of the field: the length of line from which it counts as etched
THICKEST = 1 / 70  # of the field's side: a thicker network is a phase
FEWEST_CELLS, OPEN = 6, 0.6  # of a network; and the largest one's share, gaps and all
MOST_BOUNDARY = 0.25  # of the field: with more that is dark, it is a phase
FLAKE_AREA = 0.012  # of the field: the least that is thin and black in a grey iron
FLAKE_SHARE = 0.25  # of all that is black


@dataclass(frozen=True)
class ThinLines:
    """`shape` is a disc too wide for them. `etched` says that they are too many for scratches.

    `flakes` says that the field also has thin graphite, which is not among them. `thin` is the
    width up to which anything in this picture is thin.
    """

    mask: Array
    shape: Array
    thin: int
    etched: bool
    flakes: bool


def find_lines(
    soft: Array, present: Array | None, matrix: float, noise: float, iron: bool, pause: Pause
) -> ThinLines:
    """Dark ones. `noise` is that of `soft`. `iron` says that there is graphite of some kind."""
    darkest = level_at(soft, present, 0.005)
    black = within(soft < darkest + 0.35 * (matrix - darkest), present)
    limit = thin_width(soft)
    side = min(side_of(soft), 170 * limit)  # of one field, where the picture is a mosaic
    network = _network_width(soft, present, darkest, matrix, max(THICKEST * side, limit))
    pause()
    reach = limit if iron else max(limit, odd(2.2 * network))
    closed = closed_over(soft, square(reach))
    dips = closed - soft

    area, thin = area_of(soft, present), np.count_nonzero(black & (dips > (matrix - darkest) / 3))
    thick = np.count_nonzero(black) - thin
    flakes = bool(
        darkest < (0.7 if iron else 0.5) * matrix
        and thin > max(FLAKE_AREA * area, FLAKE_SHARE * (thin + thick))
        and (not network or (iron and thick < 2 * FLAKE_AREA * area))
    )
    faint = within(dips > max(FAINTEST * matrix, 5 * noise, 4), present)
    if flakes:
        faint &= ~grown(black, square(5))
    halves = faint & (dips > cv2.dilate(dips, square(5)) // 2)
    pieces = Regions.of(faint)
    pause()
    areas, lengths = pieces.sums(halves), pieces.sums(_lengths(halves))
    bodies = closed < (darkest + matrix) / 2
    # The pattern within a particle is no line.
    slenderness = np.where(pieces.means(bodies) < 0.5, lengths**2 / areas.clip(1), 0)
    long = slenderness > SLENDER
    etched = bool(lengths[long].sum() > NETWORK * area / side) or (network > 0 and not flakes)
    width = max(areas[long].sum() / max(lengths[long].sum(), 1), network * (not iron))
    # A line goes on beyond a particle that lies on it.
    systems = pieces.greatest(cv2.connectedComponents((faint | bodies).view(np.uint8))[1])
    fragments = slenderness > FRAGMENT
    if etched:
        wiped = fragments | (np.bincount(systems, long)[systems] > 0)
    else:
        sizes, spans = (
            np.bincount(systems, each * fragments)[systems] for each in (areas, lengths)
        )
        scratches = (spans**2 > SLENDER * sizes) & (spans > SHORTEST * reach)
        wiped = scratches & (slenderness > FRAGMENT / 3) & (not flakes)
    shape = disc(min(odd((1.5 if etched else 2.5) * width + 3), reach + 2) if width else 5)
    return ThinLines(pieces.painted(wiped), shape, limit, etched, flakes)


def without_lines(plane: Array, lines: ThinLines) -> Array:
    return np.where(grown(lines.mask, square(3)), closed_over(plane, lines.shape), plane)


def _network_width(
    soft: Array, present: Array | None, darkest: float, matrix: float, thickest: float
) -> float:
    """That of dark lines which part the matrix into cells, as flakes do not; or else zero."""
    depth = matrix - darkest
    dips = cv2.morphologyEx(soft, cv2.MORPH_BLACKHAT, square(odd(2 * thickest)))
    lines = within(dips > max(depth / 2, FAINTEST * matrix), present)
    dark = within(soft < matrix - depth / 2, present)
    if share_of(lines, present) < FLAKE_AREA or share_of(dark, present) > MOST_BOUNDARY:
        return 0
    pieces = Regions.of(lines)
    lengths = pieces.sums(_lengths(lines))
    slender = lengths**2 > FRAGMENT * pieces.areas
    area = pieces.areas[slender].sum()
    if area < pieces.areas.sum() / 2 or (width := area / lengths[slender].sum()) > thickest:
        return 0
    walls = grown(soft < matrix - depth / 4, square(odd(width)))  # which closes small gaps
    stats = cv2.connectedComponentsWithStats((~walls).view(np.uint8), connectivity=4)[2]
    cells = stats[1:, cv2.CC_STAT_AREA]
    return float(width) if len(cells) > FEWEST_CELLS and cells.max() < OPEN * cells.sum() else 0


def _lengths(mask: Array) -> Array:
    """Each pixel's share in the length of a line: half of its outline, by Crofton's formula."""
    sides = cv2.filter2D((~mask).view(np.uint8), -1, np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]]))
    return (sides * mask) * np.float32(np.pi / 8)
