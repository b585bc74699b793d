"""Aligning a bracket: each frame to the next in exposure, in the tones that both recorded."""

from functools import lru_cache, partial
from itertools import pairwise

import numpy as np

from sparsegui.analysis.fusion.alignment.focus import align_stack
from sparsegui.analysis.fusion.brackets.tones import dark_to_bright, equalised
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.alignment import geometry
from sparsegui.imaging.alignment.geometry import Placement, similarity, zoom
from sparsegui.imaging.block_classes import PATCH_SIZE
from sparsegui.progress import Progress, reporting, silent

WORKING_SIDE = 1200  # pixels


def align_bracket(sources: Sources, progress: Progress) -> Placement:
    """Lay all frames on the middle exposure and crop to what they all cover."""
    order, shapes = dark_to_bright(sources), [facts.shape for facts in sources.facts]
    factor = -(-min(map(max, shapes)) // WORKING_SIDE)
    grey = lru_cache(2)(partial(sources.grey, factor=factor, shared=True))
    transforms, notes = {order[0]: np.eye(3)}, []
    for darker, brighter in reporting(list(pairwise(order)), progress, "Aligning"):
        if (step := _step(grey(darker), grey(brighter))) is not None:
            step = zoom(factor) @ step @ np.linalg.inv(zoom(factor))
        else:
            step = geometry.fitted(shapes[darker], shapes[brighter])
            notes.append(
                f"{sources.names[brighter]} has too little in common with {sources.names[darker]} "
                "to be aligned, and was laid on it as it is."
            )
        transforms[brighter] = step @ transforms[darker]
    reference = order[len(order) // 2]
    back = np.linalg.inv(transforms[reference])
    return _cropped(sources, reference, [transforms[at] @ back for at in sorted(order)], notes)


def _step(darker: Array, brighter: Array) -> Array | None:
    """From the darker frame's pixels to the brighter one's, if they can be matched."""
    try:
        pair = Sources(equalised(darker, brighter))
        pair.survey(silent)
        first, second = align_stack(pair, silent).transforms
    except InputError:
        return None
    return np.asarray(second @ np.linalg.inv(first))


def _cropped(
    sources: Sources, reference: int, transforms: list[Array], notes: list[str]
) -> Placement:
    shapes = [facts.shape for facts in sources.facts]
    left, top, width, height = geometry.common_area(transforms, shapes)
    if min(width, height) < PATCH_SIZE:
        raise InputError(f"{sources.names[-1]}: the aligned frames have no area in common.")
    move = max(geometry.largest_move(each, shapes[reference]) for each in transforms)
    note = "The frames were already aligned."
    if move > 1e-3:
        note = (
            f"Aligned to {sources.names[reference]} (moving frames by up to {move:.1f} px) and "
            f"cropped to the common {width}×{height} pixels."
        )
    cropped = tuple(each @ similarity(x=left, y=top) for each in transforms)
    return Placement(reference, (left, top), (height, width), cropped, (*notes, note))
