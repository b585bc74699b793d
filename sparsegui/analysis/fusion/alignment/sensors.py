"""Laying pictures from different sensors on each other: as they are, by search, or by points."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from sparsegui.analysis.fusion.metrics import information_in
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.alignment import geometry
from sparsegui.imaging.alignment.geometry import Placement, PointPair, similarity, warp, zoom
from sparsegui.imaging.alignment.likeness import (
    correlation,
    edge_directions,
    edge_likeness,
    reduce,
    thumbnails,
)
from sparsegui.imaging.filters import blur
from sparsegui.imaging.levels import WHITE
from sparsegui.lazy import deferred
from sparsegui.progress import Progress, span

SEARCH_SIDE = 128
POLISH_SIDE = 320
TURNS = np.radians(np.arange(-15, 16, 3))
CANDIDATES = 4
_minimize = deferred("scipy.optimize:minimize")  # slow to import, and seldom needed
ONE_SCENE = 0.15  # edge correlation; the search lifts unrelated photographs to about 0.1


@dataclass(frozen=True)
class Search:
    """So many `scales` are tried, up to the largest and down to its inverse."""

    largest_scale: float
    scales: int
    information_weight: float  # of mutual information, beside the edges


def place_sensors(
    sources: Sources,
    search: Search | None,
    points: Sequence[PointPair],
    progress: Progress,
    to_scale: bool = False,
) -> Placement:
    """Lay every source on the one with the most pixels: if `to_scale`, by their pixel sizes."""
    request = search, points, to_scale
    return sources.remember(request, lambda: _place(sources, *request, progress))


def _place(
    sources: Sources,
    search: Search | None,
    points: Sequence[PointPair],
    to_scale: bool,
    progress: Progress,
) -> Placement:
    shapes = [facts.shape for facts in sources.facts]
    reference = int(np.argmax(np.prod(shapes, axis=1)))
    shape, base = shapes[reference], sources.names[reference]
    transforms, notes = [], []
    for index, name in enumerate(sources.names):
        sizes = sources.stated(reference).pixel_size, sources.stated(index).pixel_size
        ratio = sizes[0] / sizes[1] if to_scale and sizes[0] and sizes[1] else None
        transform = usual = geometry.fitted(shape, shapes[index], ratio)
        if index != reference and (points or search):
            if points:
                transform = geometry.from_points([p[::-1] if reference else p for p in points])
            elif search:
                stage = span(progress, index / len(sources), (index + 1) / len(sources))
                transform = _search(sources, search, reference, index, usual, stage)
            shift, turn, scale = geometry.describe(np.linalg.inv(usual) @ transform, shape)
            notes.append(
                f"Aligned {name} to {base} {'by the points' if points else 'automatically'} "
                f"({shift:.1f} px shift, {turn:.1f}° turn, {scale:.1f}% scale)."
            )
        elif not np.allclose(usual, np.eye(3)):
            how = "by their pixel sizes" if ratio else "as large as fits"
            notes.append(f"Laid {name} on {base}, centre on centre and {how}.")
        if not geometry.footprint(shapes[index], transform, shape).any():
            raise InputError(f"{name}: placed by these points, it does not overlap {base}.")
        transforms.append(transform)
    return Placement(reference, (0, 0), shape, tuple(transforms), tuple(notes), cropped=False)


def _search(
    sources: Sources, search: Search, reference: int, index: int, usual: Array, progress: Progress
) -> Array:
    """Match edge directions and mutual information, which do not need like brightness."""
    factors = [max(1, max(sources.facts[at].shape) / POLISH_SIDE) for at in (reference, index)]
    fixed, moving = (
        reduce(sources.grey(reference), factors[0]),
        reduce(sources.grey(index), factors[1]),
    )
    polished: list[tuple[float, Array]] = []
    usual = np.linalg.inv(zoom(factors[1])) @ usual @ zoom(factors[0])
    scales = np.geomspace(1 / search.largest_scale, search.largest_scale, search.scales)
    starts = [usual, *_candidates(fixed, moving, usual, scales, span(progress, 0, 0.5))]
    for start in starts:
        progress(0.5 + len(polished) / len(starts) / 2, "Aligning")
        polished.append(_polish(fixed, moving, start, search.information_weight))
    _, transform = max(polished, key=lambda found: found[0])
    small, other, overlap = thumbnails(fixed, moving, transform)
    if edge_likeness(small, other, overlap) * np.sqrt(overlap.mean()) < ONE_SCENE:
        raise InputError(
            f"{sources.names[index]}: shares too few edges with {sources.names[reference]} to be "
            "aligned automatically; align by points instead."
        )
    return np.asarray(zoom(factors[1]) @ transform @ np.linalg.inv(zoom(factors[0])))


def _candidates(
    fixed: Array, moving: Array, usual: Array, scales: Array, progress: Progress
) -> list[Array]:
    """The best few of a grid of scales and turns, each at its best shift."""
    factor = max(1, max(fixed.shape) / SEARCH_SIDE)
    target = _centred_edges(reduce(fixed, factor))
    shape = target.shape[0], target.shape[1]
    down, across = shape[0] // 3, shape[1] // 3
    padded = np.pad(target, ((down, down), (across, across), (0, 0)))
    fit = usual @ zoom(factor)
    smooth = blur(moving, max(0.3, 0.4 * geometry.scale_of(fit)))
    found = []
    for number, (scale, turn) in enumerate(product(scales, TURNS)):
        progress(number / len(scales) / len(TURNS), "Aligning")
        transform = fit @ geometry.about_centre(similarity(scale, turn), shape)
        edges = _centred_edges(warp(smooth, transform, shape), _inside(moving, transform, shape))
        scores: Array = cv2.matchTemplate(padded, edges, cv2.TM_CCORR) / (cv2.norm(edges) + 1e-6)
        _, score, _, (x, y) = cv2.minMaxLoc(scores)
        shifted = transform @ similarity(x=across - x, y=down - y) @ np.linalg.inv(zoom(factor))
        found.append((score, shifted))
    return [transform for _, transform in sorted(found, key=lambda pair: -pair[0])[:CANDIDATES]]


def _polish(
    fixed: Array, moving: Array, start: Array, information_weight: float
) -> tuple[float, Array]:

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
        return -edges - information_weight * _shared_information(fixed, warped, inside)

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
