"""How much fine detail each patch holds, read from its sparse code."""

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.features.block_classes import PATCH_SIZE
from sparsegui.features.filters import blur
from sparsegui.fusion.coders import PatchCoder
from sparsegui.parallel import chunks
from sparsegui.sparse.patches import patch_grid, take_patches

CELL = 4  # pixels between patches
ATOMS_A_PATCH = 4
DETAIL_SIGMA = 1.7
PATCHES_AT_ONCE = 4096


def fine_detail(grey: Array) -> Array:
    """Without the slow ramps that a blurred edge leaves, which must not count as sharpness."""
    return grey - blur(grey, DETAIL_SIGMA)


def sharpness_map(detail: Array, coder: PatchCoder) -> Array:
    """The sharpness of the patch centred on each cell."""
    rows, columns = (-(-side // CELL) for side in detail.shape)
    margin = (PATCH_SIZE - CELL) // 2
    padded = cv2.copyMakeBorder(detail, margin, PATCH_SIZE, margin, PATCH_SIZE, cv2.BORDER_REFLECT)
    tops, lefts = patch_grid(np.arange(rows) * CELL, np.arange(columns) * CELL)
    values = np.empty(len(tops), np.float32)
    for part in chunks(len(tops), PATCHES_AT_ONCE):
        patches, _ = take_patches(padded, tops[part], lefts[part], PATCH_SIZE)
        values[part] = coder.sharpness(coder.code(patches, ATOMS_A_PATCH))
    return values.reshape(rows, columns)
