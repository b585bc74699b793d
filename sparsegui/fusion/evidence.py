"""Why a result looks as it does: the class and the sparse codes of any patch."""

from dataclasses import dataclass

import numpy as np

from sparsegui.arrays import Array
from sparsegui.fusion import block_sparse
from sparsegui.fusion.activity import ATOMS_A_PATCH, CELL, bundled_coder, fine_detail, sharpness
from sparsegui.fusion.block_classes import PATCH_SIZE, BlockClass, classify_patches
from sparsegui.fusion.pipeline import FusionResult
from sparsegui.fusion.scene import Frame
from sparsegui.progress import Progress, silent
from sparsegui.sparse.codes import SparseCodes
from sparsegui.sparse.patches import take_patches

SHOWN_SOURCES = 8
CONTEXT = 8  # pixels around a patch that its filters reach
RULES = {
    "sharpest": "The sharpest code wins, unless its lead is too small to trust.",
    "most atoms": "The code with more atoms wins; on a tie, the larger one.",
    "averaged": "Smooth patches are averaged, so these codes were not used.",
    "unused": "This method mixes bands of detail, so these codes only describe the patch.",
}


@dataclass(frozen=True)
class SourceCode:
    """One source's patch as it was coded. `residuals[k]` is the RMS error left by k atoms."""

    source: int
    patch: Array
    indices: Array
    coefficients: Array
    atoms: Array
    residuals: Array
    sharpness: float | None


@dataclass(frozen=True)
class PatchEvidence:
    """`box` is the patch's left, top and side in the result. `used` gave most to the pixel."""

    box: tuple[int, int, int]
    block_class: BlockClass
    dictionary: str
    rule: str
    used: int
    codes: list[SourceCode]


def inspect_patch(
    result: FusionResult, x: int, y: int, progress: Progress = silent
) -> PatchEvidence:
    """The evidence at a pixel of the result; in a long stack, of the frames near the one used."""
    scene, settings, factor = result.scene, result.settings, result.cell
    by_sharpness = settings.method == "best" and result.mode == "focus"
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
    dictionary, rule = _dictionary_and_rule(settings.method, by_sharpness, block_class)
    codes = []
    for index, grey in zip(shown, greys, strict=True):
        coded = fine_detail(grey) if by_sharpness else grey
        patch, _ = take_patches(coded, np.array(corner[:1]), np.array(corner[1:]), PATCH_SIZE)
        if rule == "most atoms":
            code = block_sparse.code(patch, dictionary, settings)
        else:
            code = bundled_coder(dictionary).code(patch, ATOMS_A_PATCH)
        codes.append(_describe(index, patch[0], code, by_sharpness))
    box = left * factor, top * factor, PATCH_SIZE * factor
    return PatchEvidence(box, block_class, dictionary, RULES[rule], used, codes)


def block_class_map(result: FusionResult, progress: Progress = silent) -> Array:
    """The `BlockClass` of the patch around each of the result's cells."""
    greys = result.scene.each(lambda _, frame: frame.grey(result.cell), progress, "Classifying")
    classes = classify_patches(
        greys, result.settings.smooth_variance, result.settings.edge_coherence
    )
    return np.pad(classes, (PATCH_SIZE // 2 - 1, PATCH_SIZE // 2), "edge")


def _patch_start(position: int, length: int, on_cells: bool) -> int:
    start = position // CELL * CELL - (PATCH_SIZE - CELL) // 2 if on_cells else position - 3
    return max(0, min(start, length - PATCH_SIZE))


def _surroundings(frame: Frame, top: int, left: int, factor: int) -> Array:
    rows, columns = (
        slice(max(start - CONTEXT, 0) * factor, (start + PATCH_SIZE + CONTEXT) * factor)
        for start in (top, left)
    )
    return Frame(frame.pixels[rows, columns], frame.gain, frame.offset, None).grey(factor)


def _dictionary_and_rule(
    method: str, by_sharpness: bool, block_class: BlockClass
) -> tuple[str, str]:
    if method == "block-sparse":
        own = block_sparse.CLASS_DICTIONARIES.get(block_class)
        return (own, "most atoms") if own else ("general", "averaged")
    return (
        "general",
        "most atoms" if method == "sparse" else "sharpest" if by_sharpness else "unused",
    )


def _describe(source: int, patch: Array, code: SparseCodes, by_sharpness: bool) -> SourceCode:
    count = code.counts[0]
    indices = code.indices[0, :count]
    atoms = code.atoms[indices]
    # OMP's residual after k steps is what the first k atoms cannot reach.
    projections = np.linalg.qr(atoms.T.astype(np.float64))[0].T @ patch
    energies = np.sum(patch**2, dtype=np.float64) - np.append(0, np.cumsum(projections**2))
    square = (PATCH_SIZE, PATCH_SIZE)
    return SourceCode(
        source,
        patch.reshape(square),
        indices,
        code.coefficients[0, :count],
        atoms.reshape(-1, *square),
        np.sqrt(energies.clip(0) / patch.size),
        float(sharpness(code)[0]) if by_sharpness else None,
    )
