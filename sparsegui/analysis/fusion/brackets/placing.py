"""Aligning a bracket: each frame to the next in exposure, in the tones that both recorded."""

from itertools import pairwise

import numpy as np

from sparsegui.analysis.fusion.brackets.order import dark_to_bright
from sparsegui.analysis.fusion.kinship import step_between
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.alignment import geometry
from sparsegui.imaging.alignment.geometry import Placement, similarity
from sparsegui.imaging.block_classes import PATCH_SIZE
from sparsegui.parallel import parallel_map
from sparsegui.progress import Progress, reporting

UNSEEN_MOVE = 0.75  # pixels at the worst corner: not worth resampling and cropping a bracket


def align_bracket(sources: Sources, progress: Progress) -> Placement:
    """Lay all frames on the middle exposure and crop to what they all cover."""
    order, shapes = dark_to_bright(sources), [facts.shape for facts in sources.facts]
    transforms, notes = {order[0]: np.eye(3)}, []
    pairs = list(pairwise(order))
    steps = parallel_map(lambda pair: step_between(sources, *pair), pairs, sources.at_once)
    for (darker, brighter), step in zip(reporting(pairs, progress, "Aligning"), steps, strict=True):
        if step is None:
            step = geometry.fitted(shapes[darker], shapes[brighter])
            notes.append(
                f"{sources.names[brighter]} has too little in common with {sources.names[darker]} "
                "to be aligned, and was laid on it as it is."
            )
        transforms[brighter] = step @ transforms[darker]
    reference = order[len(order) // 2]
    back = np.linalg.inv(transforms[reference])
    return _cropped(sources, reference, [transforms[at] @ back for at in sorted(order)], notes)


def _cropped(
    sources: Sources, reference: int, transforms: list[Array], notes: list[str]
) -> Placement:
    shapes = [facts.shape for facts in sources.facts]
    move = max(geometry.largest_move(each, shapes[reference]) for each in transforms)
    if move < UNSEEN_MOVE and len(set(shapes)) == 1:
        said = notes or ["The frames were already aligned."]
        return Placement(reference, (0, 0), shapes[0], (np.eye(3),) * len(shapes), tuple(said))
    left, top, width, height = geometry.common_area(transforms, shapes)
    if min(width, height) < PATCH_SIZE:
        raise InputError(f"{sources.names[-1]}: the aligned frames have no area in common.")
    note = (
        f"Aligned to {sources.names[reference]} (moving frames by up to {move:.1f} px) and "
        f"cropped to the common {width}×{height} pixels."
    )
    cropped = tuple(each @ similarity(x=left, y=top) for each in transforms)
    return Placement(reference, (left, top), (height, width), cropped, (*notes, note))
