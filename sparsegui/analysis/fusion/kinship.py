"""Which sources show the same thing. Thumbnails settle most cases, with no reading."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from sparsegui.analysis.fusion.alignment.focus import align_stack
from sparsegui.analysis.fusion.alignment.links import FEATURELESS, ONE_SCENE, WORKING_SIDE
from sparsegui.analysis.fusion.alignment.sensors import step_by_edges
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.alignment.geometry import fitted, similarity, zoom
from sparsegui.imaging.alignment.likeness import (
    CLEARLY_ALIKE,
    band,
    correlation,
    focus_likeness,
    is_sparse,
    thumbnails,
)
from sparsegui.imaging.filters import shrink
from sparsegui.imaging.levels import WHITE
from sparsegui.imaging.tones import comparable, whole_levels
from sparsegui.progress import silent

TRIES = 3  # of the frames most like it, before one is called a stranger
SKETCH_SIDE = 16  # pixels


def thumbnail(sources: Sources, index: int) -> Array:
    """In levels. On its own scale, a stack's frame of pure noise would look full of detail."""
    facts = sources.facts[index]
    levels = sources.shared_levels(index) if len(sources) > 2 else facts.levels
    return levels.to_levels(facts.thumbnail)


def is_blank(sources: Sources, index: int) -> bool:
    return sources.remember(
        ("blank", index), lambda: bool(band(thumbnail(sources, index)).std() < FEATURELESS)
    )


def likeness(sources: Sources, first: int, second: int, enough: float) -> float:
    """Up to 1, for sources that differ only in focus, exposure and position.

    The search for their position stops once it is `enough`.
    """
    small = thumbnail(sources, first), thumbnail(sources, second)
    if small[0].shape == small[1].shape:
        plain = correlation(*map(band, comparable(small)))
        if plain >= enough:  # most frames need no more
            return plain
    place = fitted(small[0].shape, small[1].shape)
    best = _likeness_at(small, place)
    if best < enough and small[0].shape == small[1].shape and min(small[0].shape) > 4:
        (x, y), _ = cv2.phaseCorrelate(*map(band, comparable(small)))
        best = max(best, _likeness_at(small, similarity(x=x, y=y)))
    return best if best >= enough else max(best, _aligned_likeness(sources, first, second))


def strangers(sources: Sources, pause: Callable[[], None]) -> list[int]:
    """The frames of a stack, in any order, that no chain of like frames joins to the rest."""
    frames = [index for index in range(len(sources)) if not is_blank(sources, index)]
    if len(frames) < 2:
        return []
    sketches = np.array([_sketch(thumbnail(sources, index)) for index in frames])
    promise = sketches @ sketches.T
    np.fill_diagonal(promise, -np.inf)
    tries, joined = np.zeros(len(frames), int), np.zeros(len(frames), bool)
    joined[promise.max(axis=1).argmax()] = True  # one of the most alike two is no stranger
    while True:
        pause()
        inside, outside = np.flatnonzero(joined), np.flatnonzero(~joined & (tries < TRIES))
        untried = promise[np.ix_(inside, outside)]
        if not np.isfinite(untried).any():
            return [index for index, found in zip(frames, joined, strict=True) if not found]
        row, column = np.unravel_index(untried.argmax(), untried.shape)
        one, other = inside[row], outside[column]
        promise[one, other] = -np.inf
        tries[other] += 1
        joined[other] = _belong_together(sources, frames[one], frames[other])


def step_between(sources: Sources, first: int, second: int) -> Array | None:
    """From one source's pixels to the other's, whatever their exposure; None if nothing fits."""
    indices = first, second
    factor = -(-min(max(sources.facts[index].shape) for index in indices) // WORKING_SIDE)
    levels = comparable([sources.grey(index, factor, len(sources) > 2) for index in indices])
    greys = [whole_levels(each) for each in levels]  # whose range needs no survey
    for at, index in enumerate(indices):
        if sources.facts[index].transparent and (opacity := sources[index].opacity) is not None:
            greys[at] = np.dstack([greys[at], whole_levels(WHITE * shrink(opacity, factor))])
    try:
        pair = Sources(greys)
        pair.survey(silent)
        one, other = align_stack(pair, silent).transforms
    except InputError:
        return None
    return np.asarray(zoom(factor) @ other @ np.linalg.inv(zoom(factor) @ one))


def _belong_together(sources: Sources, first: int, second: int) -> bool:
    # Confocal planes show different things.
    planes = sources.facts[first].shape == sources.facts[second].shape and all(
        is_sparse(thumbnail(sources, index)) for index in (first, second)
    )
    return planes or likeness(sources, first, second, ONE_SCENE) >= ONE_SCENE


def _sketch(small: Array) -> Array:
    """A unit vector that changes little with focus, exposure or a small movement."""
    sketch = cv2.resize(small, (SKETCH_SIDE, SKETCH_SIDE), interpolation=cv2.INTER_AREA).ravel()
    ranks = sketch.argsort(kind="stable").argsort().astype(np.float32) - (sketch.size - 1) / 2
    return np.asarray(ranks / np.linalg.norm(ranks), np.float32)


def _likeness_at(pair: Sequence[Array], transform: Array, opaque: Array | None = None) -> float:
    def measure(first: Array, second: Array) -> float:
        small, other, overlap = thumbnails(first, second, transform)
        return focus_likeness(small, other, overlap, overlap if opaque is None else opaque)

    same_tones = comparable(pair)
    found = measure(*same_tones)
    return found if same_tones is pair or found >= CLEARLY_ALIKE else max(found, measure(*pair))


def _aligned_likeness(sources: Sources, first: int, second: int) -> float:
    step = step_by_edges(sources) if (len(sources), first) == (2, 0) else None  # much the quicker
    if step is None and (step := step_between(sources, first, second)) is None:
        return 0
    indices = first, second
    small = [thumbnail(sources, index) for index in indices]
    before, after = (
        zoom(max(sources.facts[index].shape) / max(each.shape))
        for index, each in zip(indices, small, strict=True)
    )
    transform = np.linalg.inv(after) @ step @ before
    masks = [
        np.ones_like(each)
        if (opacity := sources[index].opacity if sources.facts[index].transparent else None) is None
        else cv2.resize(opacity, each.shape[::-1], interpolation=cv2.INTER_AREA)
        for index, each in zip(indices, small, strict=True)
    ]
    opaque = np.minimum(*thumbnails(masks[0], masks[1], transform)[:2]) > 0.9
    return _likeness_at(small, transform, opaque)
