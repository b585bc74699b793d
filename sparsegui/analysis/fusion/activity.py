"""How much fine detail each patch holds, read from its sparse code."""

import cv2
import numpy as np

from sparsegui.analysis.fusion.coders import PatchCoder
from sparsegui.arrays import Array
from sparsegui.imaging.block_classes import PATCH_SIZE
from sparsegui.imaging.filters import blur
from sparsegui.imaging.strips import for_strips, with_margin
from sparsegui.parallel import chunks
from sparsegui.sparse.patches import patch_grid, take_patches

CELL = 4  # pixels between patches
ATOMS_A_PATCH = 4
DETAIL_SIGMA = 1.7
REACH = 8  # pixels that a cell's patch sees beyond the cell
PATCHES_AT_ONCE = 4096


def fine_detail(grey: Array) -> Array:
    """Without the slow ramps that a blurred edge leaves, which must not count as sharpness."""
    return grey - blur(grey, DETAIL_SIGMA)


def sharpness_map(fine: Array, coder: PatchCoder) -> Array:
    """The sharpness of the fine detail in the patch centred on each cell."""
    values = np.empty([-(-side // CELL) for side in fine.shape], np.float32)
    columns = np.arange(0, fine.shape[1], CELL)

    def measure(rows: slice) -> None:
        around, own = with_margin(rows, REACH)
        margins = ((PATCH_SIZE - CELL) // 2, PATCH_SIZE) * 2
        padded = cv2.copyMakeBorder(fine[around], *margins, cv2.BORDER_REFLECT)
        found = values[rows.start // CELL : -(-rows.stop // CELL)].reshape(-1)
        tops, lefts = patch_grid(np.arange(own.start, own.stop, CELL), columns)
        for part in chunks(len(tops), PATCHES_AT_ONCE):
            patches, _ = take_patches(padded, tops[part], lefts[part], PATCH_SIZE)
            found[part] = coder.sharpness(coder.code(patches, ATOMS_A_PATCH))

    for_strips(measure, len(fine))
    return values
