"""Aligning scans by mutual information and edges together. In photographs, it follows glare."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from sparsegui.analysis.fusion.metrics import information_in
from sparsegui.arrays import Array
from sparsegui.imaging.alignment import geometry
from sparsegui.imaging.alignment.geometry import similarity, warp, zoom
from sparsegui.imaging.alignment.likeness import (
    correlation,
    edge_directions,
    edge_likeness,
    reduce,
    thumbnails,
)
from sparsegui.imaging.levels import WHITE
from sparsegui.lazy import deferred

SIDE = 320
ONE_SCENE = 0.15  # edge correlation; a search lifts unrelated pictures to about 0.1
_minimize = deferred("scipy.optimize:minimize")  # slow to import, and seldom needed


def most_informative(
    fixed: Array, moving: Array, starts: Sequence[Array], pause: Callable[[], None]
) -> Array | None:
    """The best transform near any of the `starts`, unless the two share too few edges there."""
    factors = [max(1, max(each.shape) / SIDE) for each in (fixed, moving)]
    fixed, moving = reduce(fixed, factors[0]), reduce(moving, factors[1])
    before, after, polished = zoom(factors[0]), zoom(factors[1]), []
    for start in starts:
        pause()
        polished.append(_polish(fixed, moving, np.linalg.inv(after) @ start @ before))
    _, transform = max(polished, key=lambda found: found[0])
    small, other, overlap = thumbnails(fixed, moving, transform)
    if edge_likeness(small, other, overlap) * np.sqrt(overlap.mean()) < ONE_SCENE:
        return None
    return np.asarray(after @ transform @ np.linalg.inv(before))


def _polish(fixed: Array, moving: Array, start: Array) -> tuple[float, Array]:
    target, radius = _centred_edges(fixed), max(fixed.shape) / 2

    def moved(pixels: Array) -> Array:
        change = similarity(np.exp(pixels[0] / radius), pixels[1] / radius, *pixels[2:])
        return np.asarray(start @ geometry.about_centre(change, fixed.shape))

    def loss(pixels: Array) -> float:
        inside, warped = (
            _inside(moving, moved(pixels), fixed.shape),
            warp(moving, moved(pixels), fixed.shape),
        )
        edges = correlation(target, _centred_edges(warped, inside))
        return -edges - _shared_information(fixed, warped, inside)

    options = {
        "initial_simplex": np.vstack([np.zeros(4), 2 * np.eye(4)]),
        "xatol": 0.05,
        "fatol": 1,
    }
    best = _minimize(loss, np.zeros(4), method="Nelder-Mead", options=options)
    return -best.fun, moved(best.x)


def _shared_information(first: Array, second: Array, inside: Array) -> float:
    """Mutual information in the overlap, in bits a pixel of the whole frame."""
    bounds = [-WHITE / 62, WHITE + WHITE / 62] * 2
    counts = cv2.calcHist([first, second], [0, 1], inside.view(np.uint8), [32, 32], bounds)
    return information_in(counts) * float(inside.mean())


def _inside(moving: Array, transform: Array, shape: geometry.Shape) -> Array:
    return geometry.footprint(moving.shape, transform, shape)


def _centred_edges(image: Array, inside: Array | None = None) -> Array:
    edges = edge_directions(image)
    mask = None if inside is None else inside.view(np.uint8)
    edges = cv2.subtract(edges, np.array(cv2.mean(edges, mask)))
    return edges if mask is None else cv2.copyTo(edges, mask)
