"""Why a result looks as it does: the class and the sparse codes of any patch."""

from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.fusion.activity import ATOMS_A_PATCH, CELL, fine_detail
from sparsegui.analysis.fusion.block_sparse import PatchFusion
from sparsegui.analysis.fusion.coders import PatchCoder
from sparsegui.analysis.fusion.pipeline import FusionResult
from sparsegui.analysis.fusion.scene import Frame
from sparsegui.analysis.fusion.settings import PROJECTIONS
from sparsegui.arrays import Array
from sparsegui.imaging.block_classes import PATCH_SIZE, BlockClass, classify_patches
from sparsegui.progress import Progress, silent
from sparsegui.sparse.patches import take_patches
from sparsegui.sparse.pursuit import Pursuit, trace

SHOWN_SOURCES = 8
CONTEXT = 8  # pixels around a patch that its filters reach
RULES = {
    "sharpest": "The source with the strongest atoms is the sharpest, and wins unless it shows "
    "only the rim of a blur. Equally good ones are averaged.",
    "alone": "Something moved here, so all of it comes from this frame.",
    "projected": "A projection takes no notice of sharpness; the atoms only describe the spot.",
    "most atoms": "The source that needs more atoms has more detail, and wins.",
    "averaged": "It is smooth, so the sources are averaged, whatever their atoms.",
    "exposures": "The frames are mixed by their contrast and by how near mid-grey they are. The "
    "atoms show what each recorded.",
    "moved": "Something moved here, so the other frames were made to agree with this one. The "
    "atoms show what each recorded.",
    "unused": "This method mixes coarse and fine detail; the atoms only describe the spot.",
}


@dataclass(frozen=True)
class SourceCode:
    source: int
    pursuit: Pursuit
    sharpness: float | None
    brightness: float | None = None  # the patch's mean level, where that decides


@dataclass(frozen=True)
class PatchEvidence:
    """`box` is the patch's left, top and side in the result. `used` gave most to the pixel."""

    box: tuple[int, int, int]
    block_class: BlockClass
    coder: PatchCoder
    rule: str
    used: int
    codes: list[SourceCode]


def inspect_patch(
    result: FusionResult, x: int, y: int, progress: Progress = silent
) -> PatchEvidence:
    """The evidence at a pixel of the result; in a long stack, of the frames near the one used."""
    scene, settings, factor = result.scene, result.settings, result.cell
    by_sharpness = settings.method == "best" and scene.mode.picks_sharpest
    used = int(result.source_map[y // factor, x // factor])
    first = max(0, min(used - SHOWN_SOURCES // 2, len(scene) - SHOWN_SOURCES))
    shown = range(first, min(first + SHOWN_SOURCES, len(scene)))
    top, left = (
        _patch_start(at // factor, -(-side // factor), by_sharpness)
        for at, side in zip((y, x), scene.shape, strict=True)
    )
    greys: list[Array] = []
    for index in shown:
        progress(len(greys) / len(shown), "Reading the patch")
        greys.append(_surroundings(scene.frame(index), top, left, factor))
    corner = min(top, CONTEXT), min(left, CONTEXT)
    classes = classify_patches(greys, settings.smooth_variance, settings.edge_coherence)
    block_class = BlockClass(classes[corner])
    coder, rule = _coder_and_rule(result, block_class)
    by_exposure = settings.method == "best" and scene.mode.mixes_exposures
    moved = result.doubtful is not None and result.doubtful[y // factor, x // factor]
    if by_exposure:
        rule = "moved" if moved else "exposures"
    elif moved:
        rule = "alone"
    codes = []
    for index, grey in zip(shown, greys, strict=True):
        coded = fine_detail(grey) if by_sharpness else grey
        patch, means = take_patches(coded, np.array(corner[:1]), np.array(corner[1:]), PATCH_SIZE)
        if rule == "most atoms":
            code = PatchFusion(result.coders, settings).code(patch, coder)
        else:
            code = coder.code(patch, ATOMS_A_PATCH)
        sharpness = float(coder.sharpness(code)[0]) if by_sharpness else None
        brightness = float(means[0]) if by_exposure else None
        codes.append(SourceCode(index, trace(patch, code), sharpness, brightness))
    box = left * factor, top * factor, PATCH_SIZE * factor
    return PatchEvidence(box, block_class, coder, RULES[rule], used, codes)


def block_class_map(result: FusionResult, progress: Progress = silent) -> Array:
    """The `BlockClass` of the patch around each of the result's cells."""
    greys = result.scene.each(lambda _, frame: frame.grey(result.cell), progress, "Classifying")
    classes = classify_patches(
        greys, result.settings.smooth_variance, result.settings.edge_coherence
    )
    return np.pad(classes, (PATCH_SIZE // 2 - 1, PATCH_SIZE // 2), "edge")


def main_coder(result: FusionResult) -> PatchCoder:
    """The one that codes a patch with an edge in it."""
    return _coder_and_rule(result, BlockClass.EDGE)[0]


def _patch_start(position: int, length: int, on_cells: bool) -> int:
    start = position // CELL * CELL - (PATCH_SIZE - CELL) // 2 if on_cells else position - 3
    return max(0, min(start, length - PATCH_SIZE))


def _surroundings(frame: Frame, top: int, left: int, factor: int) -> Array:
    rows, columns = (
        slice(max(start - CONTEXT, 0) * factor, (start + PATCH_SIZE + CONTEXT) * factor)
        for start in (top, left)
    )
    return frame.part((rows, columns)).grey(factor)


def _coder_and_rule(result: FusionResult, block_class: BlockClass) -> tuple[PatchCoder, str]:
    method, general = result.settings.method, result.coders.general
    if method == "block-sparse":
        own = PatchFusion(result.coders, result.settings).coder_for(block_class)
        return (own, "most atoms") if own else (general, "averaged")
    if method in PROJECTIONS:
        return general, "projected"
    if method == "sparse":
        return general, "most atoms"
    if method == "best" and result.scene.mode.picks_sharpest:
        return result.coders.fine, "sharpest"
    return general, "unused"
