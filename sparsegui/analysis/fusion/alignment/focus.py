"""Aligning a focus stack: each frame to one shortly before it, whose blur is most like its own."""

from dataclasses import dataclass, replace
from itertools import chain, pairwise

import cv2
import numpy as np

from sparsegui.analysis.fusion.sources import FRAMES_AT_ONCE, Sources
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.alignment import geometry
from sparsegui.imaging.alignment.equal_blur import equalise_blur
from sparsegui.imaging.alignment.geometry import Placement, similarity, zoom
from sparsegui.imaging.alignment.likeness import (
    band,
    focus_likeness,
    mostly_black,
    reduce,
    thumbnails,
)
from sparsegui.imaging.alignment.refine import COARSEST_SIDE, Bands, Fit, refine
from sparsegui.imaging.block_classes import PATCH_SIZE
from sparsegui.imaging.filters import shrink
from sparsegui.parallel import parallel_map
from sparsegui.progress import Progress

WORKING_SIDE = 1200  # pixels: hundreds of tiles at this size fix a transform to a small fraction
FEATURE_SIDE = 800
SURELY_ALIGNED = 0.88  # likeness: every real focus pair tried reaches it
ONE_SCENE = 0.6  # likeness: unrelated photographs stay under 0.4
FEATURELESS = 0.5  # levels of band-pass RMS
MUCH_FINER = 1.2  # a frame with this much more resolution than the first sets the result's size


@dataclass(frozen=True)
class _View:
    index: int
    grey: Array
    bands: Bands
    opacity: Array | None

    @property
    def featureless(self) -> bool:
        return bool(band(reduce(self.grey, max(1, max(self.grey.shape) / 128))).std() < FEATURELESS)


@dataclass(frozen=True)
class Link:
    """How a frame lies on an earlier one, in working pixels, and how alike that makes them."""

    transform: Array
    likeness: float
    moved: bool


def first_link(sources: Sources) -> Link:
    """How the second source lies on the first, were they focus frames."""

    def find() -> Link:
        return _link(*parallel_map(lambda index: _view(sources, index), range(2), FRAMES_AT_ONCE))

    return sources.remember("first link", find)


def align_stack(sources: Sources, progress: Progress) -> Placement:
    """Lay all frames on the first and crop to what they all cover."""
    links = [(0, first_link(sources))] if len(sources) == 2 else _chain(sources, progress)
    scale = zoom(_working_factor(sources))
    transforms = [np.eye(3)]
    for index, (anchor, link) in enumerate(links, 1):
        _require_one_scene(sources, index, anchor, link)
        step = scale @ link.transform @ np.linalg.inv(scale) if link.moved else np.eye(3)
        transforms.append(step @ transforms[anchor])
    return _crop(sources, transforms)


def _chain(sources: Sources, progress: Progress) -> list[tuple[int, Link]]:
    def link_to_last(pair: tuple[_View, _View]) -> tuple[_View, Link]:
        """Worked out ahead, since in a moving stack the anchor is the frame before."""
        return pair[1], first_link(sources) if pair[1].index == 1 else _link(*pair)

    views = parallel_map(lambda index: _view(sources, index), range(len(sources)), sources.at_once)
    anchor, links = next(views), []
    for view, link in parallel_map(link_to_last, pairwise(chain([anchor], views))):
        progress(view.index / len(sources), "Aligning")
        if anchor.index != view.index - 1:
            link = _link(anchor, view)
        _require_one_scene(sources, view.index, anchor.index, link)
        links.append((anchor.index, link))
        # Holding on to an anchor lets movements that are too small to see add up until they show.
        if (link.moved or link.likeness < 0.95 or anchor.featureless) and not view.featureless:
            anchor = view
    return links


def _require_one_scene(sources: Sources, index: int, anchor: int, link: Link) -> None:
    if link.likeness < ONE_SCENE:
        raise InputError(
            f"{sources.names[index]}: cannot be aligned with {sources.names[anchor]}; they do not "
            "look like focus frames of one scene. If they are, turn alignment off."
        )


def _working_factor(sources: Sources) -> int:
    return -(-min(max(facts.shape) for facts in sources.facts) // WORKING_SIDE)


def _view(sources: Sources, index: int) -> _View:
    factor = _working_factor(sources)
    # On its own scale, a stack's frame of pure noise would look full of detail.
    grey = sources.grey(index, factor, shared=len(sources) > 2)
    opacity = sources[index].opacity if sources.facts[index].transparent else None
    return _View(index, grey, Bands.of(grey), None if opacity is None else shrink(opacity, factor))


def _link(fixed: _View, moving: _View) -> Link:
    """Try ever wider searches until one is convincing."""
    same_size = fixed.grey.shape == moving.grey.shape
    link = _refined(fixed, moving, geometry.fitted(fixed.grey.shape, moving.grey.shape))
    if link.likeness >= SURELY_ALIGNED:
        return link
    if same_size and (fixed.featureless or moving.featureless):
        return Link(np.eye(3), 1, moved=False)
    starts = [_matched_features(fixed.grey, moving.grey), None if same_size else np.eye(3)]
    others = [_refined(fixed, moving, start) for start in starts if start is not None]
    link = max([link, *others], key=lambda found: found.likeness)
    if (
        link.likeness < SURELY_ALIGNED
        and same_size
        and mostly_black(fixed.grey)
        and mostly_black(moving.grey)
    ):
        # Confocal planes show different things, from a stage that did not move sideways.
        return Link(np.eye(3), max(link.likeness, ONE_SCENE), moved=False)
    return link


def _refined(fixed: _View, moving: _View, start: Array) -> Link:
    fit = _refine_at_one_scale(fixed, moving, start)
    if fit.may_be_movement and 1 / MUCH_FINER < geometry.scale_of(fit.transform) < MUCH_FINER:
        fit = _refine_at_equal_blur(fixed.grey, moving.grey, fit)
    moved = fit.is_movement or fixed.grey.shape != moving.grey.shape
    transform = fit.transform if moved else np.eye(3)
    if not 0.05 < geometry.scale_of(transform) < 20:
        return Link(transform, 0, moved)
    small, other, overlap = thumbnails(fixed.grey, moving.grey, transform)
    opaque = np.ones_like(overlap)
    if fixed.opacity is not None or moving.opacity is not None:
        masks = [np.ones_like(v.grey) if v.opacity is None else v.opacity for v in (fixed, moving)]
        opaque = np.minimum(*thumbnails(masks[0], masks[1], transform)[:2]) > 0.9
    return Link(transform, focus_likeness(small, other, overlap, opaque), moved)


def _refine_at_equal_blur(fixed: Array, moving: Array, rough: Fit) -> Fit:
    """Slower, but not misled by a bright outline that seems to grow as it blurs."""
    frames = [np.eye(3), rough.transform], [fixed.shape, moving.shape]
    left, top, width, height = geometry.common_area(*frames)
    if min(width, height) < COARSEST_SIDE:
        return rough
    crop = similarity(x=left, y=top)
    transform = rough.transform @ crop
    first, second = equalise_blur(
        fixed[top : top + height, left : left + width],
        geometry.warp(moving, transform, (height, width)),
    )
    fit = refine(Bands.of(first), Bands.of(second), np.eye(3), np.linalg.inv(transform) @ crop)
    return replace(fit, transform=transform @ fit.transform @ np.linalg.inv(crop))


def _refine_at_one_scale(fixed: _View, moving: _View, start: Array) -> Fit:
    scale = geometry.scale_of(start)
    if 1 / MUCH_FINER < scale < MUCH_FINER:
        return refine(fixed.bands, moving.bands, start)
    if scale > 1:
        before, after = np.eye(3), zoom(scale)
        pair = fixed.bands, Bands.of(reduce(moving.grey, scale))
    else:
        before, after = zoom(1 / scale), np.eye(3)
        pair = Bands.of(reduce(fixed.grey, 1 / scale)), moving.bands
    fit = refine(*pair, np.linalg.inv(after) @ start @ before)
    return Fit(after @ fit.transform @ np.linalg.inv(before), np.inf, fit.unexplained)


def _matched_features(fixed: Array, moving: Array) -> Array | None:
    """A transform from SIFT key points, for movements of any size."""
    points, descriptors = [], []
    for grey in (fixed, moving):
        factor = max(1, max(grey.shape) / FEATURE_SIDE)
        small = reduce(grey, factor)
        stretched = np.interp(small, (small.min(), small.max() + 1e-3), (0, 255)).astype(np.uint8)
        keys, found = cv2.SIFT.create(2000, contrastThreshold=0.01).detectAndCompute(
            stretched, None
        )
        if len(keys) < 6:
            return None
        points.append((np.array([key.pt for key in keys]) + 0.5) * factor - 0.5)
        descriptors.append(found)
    nearest = cv2.BFMatcher().knnMatch(descriptors[0], descriptors[1], k=2)
    pairs = [(a.queryIdx, a.trainIdx) for a, b in nearest if a.distance < 0.8 * b.distance]
    if len(pairs) < 4:
        return None
    own, other = np.transpose(pairs)
    matrix, _ = cv2.estimateAffinePartial2D(points[0][own], points[1][other])
    if matrix is None or not 0.05 < geometry.scale_of(matrix) < 20:
        return None
    return np.vstack([matrix, [0, 0, 1]])


def _snapped(transform: Array, shape: geometry.Shape) -> Array:
    """A shift by whole pixels if it is as good as one: that needs no resampling."""
    whole = similarity(x=round(transform[0, 2]), y=round(transform[1, 2]))
    return (
        whole
        if geometry.largest_move(np.linalg.inv(whole) @ transform, shape) < 0.15
        else transform
    )


def _crop(sources: Sources, transforms: list[Array]) -> Placement:
    scales = [geometry.scale_of(transform) for transform in transforms]
    shapes = [facts.shape for facts in sources.facts]
    finest = int(np.argmax(scales))
    reference = finest if scales[finest] > MUCH_FINER and shapes[finest] != shapes[0] else 0
    back = np.linalg.inv(transforms[reference])
    transforms = [_snapped(transform @ back, shapes[reference]) for transform in transforms]
    left, top, width, height = geometry.common_area(transforms, shapes)
    if min(width, height) < PATCH_SIZE:
        raise InputError(f"{sources.names[-1]}: the aligned frames have no area in common.")
    shift, turn, scale = np.max(
        [geometry.describe(t, shapes[reference]) for t in transforms], axis=0
    )
    note = (
        f"Aligned to {sources.names[reference]} (up to {shift:.1f} px shift, {turn:.1f}° turn, "
        f"{scale:.1f}% scale) and cropped to the common {width}×{height} pixels."
        if shift or turn or scale or len(set(shapes)) > 1
        else "The frames were already aligned."
    )
    cropped = tuple(transform @ similarity(x=left, y=top) for transform in transforms)
    return Placement(reference, (left, top), (height, width), cropped, (note,))
