"""How much fine detail each patch holds, read from its sparse code."""

from functools import cache

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.features.filters import blur
from sparsegui.files.dictionaries import bundled_dictionary
from sparsegui.fusion.block_classes import PATCH_SIZE
from sparsegui.parallel import chunks
from sparsegui.sparse.codes import SparseCodes
from sparsegui.sparse.omp import Coder
from sparsegui.sparse.patches import patch_grid, take_patches

CELL = 4  # pixels between patches
ATOMS_A_PATCH = 4
DETAIL_SIGMA = 1.7
PATCHES_AT_ONCE = 4096


@cache
def bundled_coder(name: str) -> Coder:
    """Textbook OMP, as in the paper."""
    return Coder(bundled_dictionary(name).atoms, order_recursive=False)


def fine_detail(grey: Array) -> Array:
    """Without the slow ramps that a blurred edge leaves, which must not count as sharpness."""
    return grey - blur(grey, DETAIL_SIGMA)


def sharpness(codes: SparseCodes) -> Array:
    """Σ |coefficient| × the atom's gradient norm, for codes on the general dictionary."""
    return np.einsum("ij,ij->i", np.abs(codes.coefficients), _gradient_norms().take(codes.indices))


def sharpness_map(detail: Array) -> Array:
    """The `sharpness` of the patch centred on each cell."""
    rows, columns = (-(-side // CELL) for side in detail.shape)
    margin = (PATCH_SIZE - CELL) // 2
    padded = cv2.copyMakeBorder(detail, margin, PATCH_SIZE, margin, PATCH_SIZE, cv2.BORDER_REFLECT)
    tops, lefts = patch_grid(np.arange(rows) * CELL, np.arange(columns) * CELL)
    values = np.empty(len(tops), np.float32)
    for part in chunks(len(tops), PATCHES_AT_ONCE):
        patches, _ = take_patches(padded, tops[part], lefts[part], PATCH_SIZE)
        values[part] = sharpness(bundled_coder("general").code(patches, ATOMS_A_PATCH))
    return values.reshape(rows, columns)


@cache
def _gradient_norms() -> Array:
    atoms = bundled_dictionary("general").atoms.reshape(-1, PATCH_SIZE, PATCH_SIZE)
    down, across = (np.sum(np.diff(atoms, axis=axis) ** 2, axis=(1, 2)) for axis in (1, 2))
    return np.asarray(np.sqrt(down + across))
