"""A layer's mask made solid: with its pores and cracks, and without specks."""

from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.progress import Progress

SPECK = 0.25  # of the thickness: the side of a square of the same area
WIDEST_CRACK = 0.5  # of the thickness
LONG = 4  # thicknesses: a piece this long is plainly no particle
CANDIDATES = 8  # the largest pieces, among which the main one is sought
CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


@dataclass(frozen=True)
class Piece:
    """A connected part of a mask, and the centre (x, y) and width of the largest disc in it."""

    number: int
    area: int
    centre: Array
    width: float

    @property
    def elongation(self) -> float:
        return self.area / self.width**2

    @property
    def likeness(self) -> float:
        """To a layer: large, and long."""
        return self.area * min(self.elongation, LONG) ** 2


def depths_in(mask: Array) -> Array:
    """Each pixel's distance from the nearest one that is not in the mask."""
    return cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)


def pieces_of(mask: Array, most: int) -> tuple[Array, Array, list[Piece]]:
    """The labels, each label's area, and the `most` largest pieces."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    areas = stats[:, cv2.CC_STAT_AREA]
    largest = np.argsort(-areas[1:], kind="stable")[:most] + 1
    return labels, areas, [_piece(labels, stats, int(number)) for number in largest]


def _piece(labels: Array, stats: Array, number: int) -> Piece:
    left, top, width, height, area = stats[number].tolist()
    depths = depths_in(np.pad(labels[top : top + height, left : left + width] == number, 1))
    _, deepest, _, at = cv2.minMaxLoc(depths)
    return Piece(number, area, np.add(at, (left - 1.0, top - 1.0)), 2 * deepest)


def solid(mask: Array, field: Array, progress: Progress) -> Array:
    """The layer with its pores and cracks filled.

    Each round shows the layer to be thicker, and so allows for wider pores and cracks.
    """
    done = 0.0
    for step in range(4):
        progress(step / 4, "Finding the layer")
        labels, areas, pieces = pieces_of(mask, CANDIDATES)
        width = max(pieces, key=lambda each: each.likeness).width
        if width < 1.2 * done:
            break
        mask = mask & (areas >= min(SPECK * width, np.sqrt(areas[1:].max())) ** 2)[labels]
        mask = _with_cracks(mask, field, max(1.5, WIDEST_CRACK * width / 2))
        mask = _with_pores(mask, field, width)
        done = width
    return mask


def _labelled(mask: Array, connectivity: int) -> tuple[int, Array]:
    return cv2.connectedComponents(mask.view(np.uint8), connectivity=connectivity)


def _with_pores(mask: Array, field: Array, width: float) -> Array:
    """A hole that is wider than the layer is the inside of a ring, or lies beside the layer."""
    rest = field & ~mask
    count, holes = _labelled(rest, 4)
    edge = rest & (cv2.erode(field.view(np.uint8), CROSS, borderValue=(0,)) == 0)
    pores = np.bincount(holes[edge], minlength=count) < width / 2
    pores[holes[depths_in(rest) > width / 2 + 1]] = False
    return mask | (rest & pores[holes])


def _with_cracks(mask: Array, field: Array, radius: float) -> Array:
    """Of what a closing would add, that which is deeper than its mouth is wide.

    The rest is the roughness of the surface.
    """
    margin = int(radius) + 2
    inner = np.s_[margin:-margin, margin:-margin]
    closed = (depths_in(depths_in(~np.pad(mask, margin)) <= radius) > radius)[inner]
    added = closed & field & ~mask
    count, gaps = _labelled(added, 4)
    mouths = added & (cv2.dilate((field & ~closed & ~mask).view(np.uint8), CROSS) > 0)
    which = _labelled(mouths, 8)[1][mouths]
    squared_widths = np.bincount(gaps[mouths], np.bincount(which)[which], count)
    return mask | (added & (np.bincount(gaps[added], minlength=count) > squared_widths)[gaps])
