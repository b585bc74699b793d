"""Aligning a focus stack: link its frames, find the simplest motion they show, place them all."""

import numpy as np

from sparsegui.analysis.fusion.alignment.evidence import (
    DRIFT,
    drift_gain,
    moved_for_sure,
    simplest_motion,
)
from sparsegui.analysis.fusion.alignment.links import MUCH_FINER, working_factor
from sparsegui.analysis.fusion.alignment.network import Network, link_frames
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.alignment import geometry
from sparsegui.imaging.alignment.adjustment import adjust, total_cost
from sparsegui.imaging.alignment.geometry import Placement, Shape, similarity, zoom
from sparsegui.imaging.alignment.motion import Motion
from sparsegui.imaging.block_classes import PATCH_SIZE
from sparsegui.progress import Progress

VISIBLE_DRIFT = 0.85  # working pixels, times a gain over 1: registered public pairs reach 0.73
ALREADY_ALIGNED = "The frames were already aligned."
WHOLE_PIXELS = 0.15  # a transform this near a shift by whole pixels is not worth resampling


def align_stack(sources: Sources, progress: Progress) -> Placement:
    """Lay all frames on the first and crop to what they all cover."""
    network, factor = link_frames(sources, progress), working_factor(sources)
    on_stage = all(sources.stated(index).on_stage for index in range(len(sources)))
    transforms = _movements(network, on_stage)
    if not transforms and len({facts.shape for facts in sources.facts}) == 1:
        unmoved = (np.eye(3),) * len(sources)
        return Placement(0, (0, 0), sources.facts[0].shape, unmoved, (ALREADY_ALIGNED,))
    transforms = transforms or [np.eye(3)] * len(sources)
    return _crop(sources, [zoom(factor) @ each @ zoom(1 / factor) for each in transforms])


def _movements(network: Network, on_stage: bool) -> list[Array] | None:
    """In working pixels; None if the frames are best left where they are."""
    sure = any(map(moved_for_sure, network.fits.values()))
    drift = 0 if on_stage else drift_gain(network.groups)
    if not sure and drift < DRIFT:
        return None
    motion = simplest_motion(network.groups)
    transforms = adjust(network.fits, network.tree, motion)
    if not sure and max(drift, 1) * _typical_move(network, transforms) < VISIBLE_DRIFT:
        return None
    unmoved_cost = sum(fits.of[Motion.NONE].cost for fits in network.fits.values())
    return transforms if total_cost(network.fits, transforms, motion) < unmoved_cost else None


def _typical_move(network: Network, transforms: list[Array]) -> float:
    """How far edges lie from their place, as a root mean square, in the frame that moved most."""
    fits = max(network.fits.values(), key=lambda each: each.precision)
    information = fits.of[Motion.PERSPECTIVE].information
    steps = (fits.motions.between(np.eye(3), each) for each in transforms)
    return float(np.sqrt(max(step @ information @ step for step in steps) / fits.precision))


def _snapped(transform: Array, shape: Shape) -> Array:
    middle = geometry.centre(shape)
    whole = similarity(1, 0, *np.rint(geometry.apply(transform, middle) - middle))
    near = geometry.largest_move(np.linalg.inv(whole) @ transform, shape) < WHOLE_PIXELS
    return whole if near else transform / transform[2, 2]


def _crop(sources: Sources, transforms: list[Array]) -> Placement:
    shapes = [facts.shape for facts in sources.facts]
    scales = [geometry.scale_of(transform, shapes[0]) for transform in transforms]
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
    perspective = ", and in perspective" if any(map(geometry.has_perspective, transforms)) else ""
    note = (
        f"Aligned to {sources.names[reference]} (up to {shift:.1f} px shift, {turn:.1f}° turn, "
        f"{scale:.1f}% scale{perspective}) and cropped to the common {width}×{height} pixels."
        if shift or turn or scale or len(set(shapes)) > 1
        else ALREADY_ALIGNED
    )
    cropped = tuple(transform @ similarity(x=left, y=top) for transform in transforms)
    return Placement(reference, (left, top), (height, width), cropped, (note,))
