"""How one focus frame lies on another, and how alike that makes them."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from sparsegui.analysis.fusion.alignment.evidence import moved_for_sure
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import describe, fitted, scale_of, zoom
from sparsegui.imaging.alignment.likeness import (
    THUMBNAIL_SIDE,
    band,
    focus_likeness,
    is_sparse,
    reduce,
    thumbnails,
)
from sparsegui.imaging.alignment.motion import Motion
from sparsegui.imaging.alignment.pyramid import Pyramid, at_level
from sparsegui.imaging.alignment.refine import IDENTITY, Fits, enlarged, fit_motions, refine
from sparsegui.imaging.alignment.rough import is_plausible, rough_transforms
from sparsegui.imaging.alignment.tiles import NO_MATCHES
from sparsegui.imaging.filters import shrink

WORKING_SIDE = 1200  # pixels: hundreds of tiles at this size fix a transform to a small fraction
SURELY_ALIGNED = 0.88  # likeness: every real focus pair tried reaches it
ONE_SCENE = 0.6  # likeness: unrelated photographs stay under 0.4
FEATURELESS = 0.5  # levels of band-pass RMS
MUCH_FINER = 1.2  # frames whose resolutions differ by less are compared as they are
FAR, REPEATING = 0.04, 0.75  # of the picture, and a likeness
FOCUS_GRID, FOCUS_LEVELS = (8, 8), 3


@dataclass(frozen=True)
class View:
    """A frame's brightness at the working size."""

    index: int
    grey: Array
    pyramid: Pyramid
    opacity: Array | None
    on_stage: bool

    @property
    def small_level(self) -> int:
        """The smallest copy that still gives a sharp thumbnail."""
        return sum(max(each.shape) >= 2 * THUMBNAIL_SIDE for each in self.pyramid.levels[1:])

    @cached_property
    def featureless(self) -> bool:
        small = self.pyramid.levels[self.small_level]
        small = reduce(small, max(1, max(small.shape) / THUMBNAIL_SIDE))
        return bool(band(small).std() < FEATURELESS)

    @property
    def focus(self) -> Array:
        """How much detail lies where, too coarsely for a slight movement to change it."""
        detail = self.pyramid.detail
        maps = (detail[min(level, len(detail) - 1)] for level in range(FOCUS_LEVELS))
        grids = [cv2.resize(each, FOCUS_GRID, interpolation=cv2.INTER_AREA) for each in maps]
        return np.sqrt(np.abs(grids)).ravel()


@dataclass(frozen=True)
class Link:
    """In working pixels. Without matches, nothing showed and the frames are taken to be aligned."""

    fits: Fits
    likeness: float


def working_factor(sources: Sources) -> int:
    return -(-min(max(facts.shape) for facts in sources.facts) // WORKING_SIDE)


def view_of(sources: Sources, index: int) -> View:
    factor = working_factor(sources)
    # On its own scale, a stack's frame of pure noise would look full of detail.
    grey = sources.grey(index, factor, shared=len(sources) > 2)
    opacity = sources[index].opacity if sources.facts[index].transparent else None
    opacity = None if opacity is None else shrink(opacity, factor)
    return View(index, grey, Pyramid.of(grey), opacity, sources.stated(index).on_stage)


def search(fixed: View, moving: View) -> Link:
    """Try ever wider searches until one is convincing."""
    same_size = fixed.grey.shape == moving.grey.shape
    link = link_from(fixed, moving, fitted(fixed.grey.shape, moving.grey.shape))
    if link.likeness >= SURELY_ALIGNED:
        return link
    unmoved = fit_motions(NO_MATCHES, IDENTITY, fixed.grey.shape)
    if same_size and (fixed.featureless or moving.featureless):
        return Link(unmoved, 1)
    for start in rough_transforms(fixed.grey, moving.grey):
        link = max(link, link_from(fixed, moving, start), key=lambda found: found.likeness)
        if link.likeness >= SURELY_ALIGNED:
            break
    planes = same_size and all(view.on_stage or is_sparse(view.grey) for view in (fixed, moving))
    if link.likeness < SURELY_ALIGNED and planes:
        # Confocal planes show different things, from a stage that did not move sideways.
        return Link(unmoved, max(link.likeness, ONE_SCENE))
    return link


def _repeats(view: View, transform: Array) -> bool:
    """Whether it is a pattern that would fit as well moved that far again. Blur can invert one."""
    shift = describe(transform, view.grey.shape)[0]
    far = shift > FAR * max(view.grey.shape) and is_plausible(twice := transform @ transform)
    return far and _likeness(view, view, twice) >= REPEATING


def link_from(fixed: View, moving: View, start: Array) -> Link:
    fits = fit_motions(*_refine_at_one_scale(fixed, moving, start), fixed.grey.shape)
    moved = moved_for_sure(fits) or fixed.grey.shape != moving.grey.shape
    transform = fits.of[Motion.PERSPECTIVE].transform if moved else IDENTITY
    if not is_plausible(transform):
        return Link(fits, 0)
    if fixed.grey.shape == moving.grey.shape and _repeats(fixed, transform):
        unmoved = fit_motions(NO_MATCHES, IDENTITY, fixed.grey.shape)
        return Link(unmoved, _likeness(fixed, moving, transform))
    return Link(fits, _likeness(fixed, moving, transform))


def _likeness(fixed: View, moving: View, transform: Array) -> float:
    level = min(fixed.small_level, moving.small_level)
    pair = fixed.pyramid.levels[level], moving.pyramid.levels[level]
    small, other, overlap = thumbnails(*pair, at_level(transform, level))
    opaque = np.ones_like(overlap)
    if fixed.opacity is not None or moving.opacity is not None:
        one, two = (
            np.ones_like(each) if view.opacity is None else view.opacity[:: 2**level, :: 2**level]
            for view, each in zip((fixed, moving), pair, strict=True)
        )
        opaque = np.minimum(*thumbnails(one, two, at_level(transform, level))[:2]) > 0.9
    return focus_likeness(small, other, overlap, opaque)


def _refine_at_one_scale(fixed: View, moving: View, start: Array) -> tuple[Array, Array]:
    scale = scale_of(start)
    if 1 / MUCH_FINER < scale < MUCH_FINER:
        return refine(fixed.pyramid, moving.pyramid, start)
    if scale > 1:
        before, after = IDENTITY, zoom(scale)
        pair = fixed.pyramid, Pyramid.of(reduce(moving.grey, scale))
    else:
        before, after = zoom(1 / scale), IDENTITY
        pair = Pyramid.of(reduce(fixed.grey, 1 / scale)), moving.pyramid
    matches, transform = refine(*pair, np.linalg.inv(after) @ start @ before)
    return enlarged(matches, before, after), after @ transform @ np.linalg.inv(before)
