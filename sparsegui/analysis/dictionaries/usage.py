"""How a dictionary codes one image: which atoms it uses where, and what is left over."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.levels import WHITE
from sparsegui.progress import Progress, silent, span
from sparsegui.sparse.dictionary import Dictionary
from sparsegui.sparse.omp import Coder
from sparsegui.sparse.patches import patch_starts, patches_at, rebuilt_from_patches, sample_patches
from sparsegui.sparse.paths import PathFinder, Paths
from sparsegui.sparse.pursuit import Pursuit, trace

OVERLAP_UP_TO = 3_000_000  # pixels: in larger images patches only touch, which is 4 times quicker
CURVE_PATCHES = 3000
CURVE_ATOMS = 16
EXACT = 0.01  # levels of RMS residual at which a patch needs no more atoms


@dataclass(frozen=True)
class Usage:
    """`indices` and `coefficients` are rows × columns × sparsity, for patches `stride` apart."""

    levels: Array
    rebuilt: Array
    psnr: float
    coder: Coder
    side: int
    stride: int
    indices: Array
    coefficients: Array
    counts: Array

    def heat(self, atom: int, pool: int = 1) -> Array:
        """The largest size of an atom's coefficient in each square of `pool` patches a side."""
        heat = np.zeros([-(-length // pool) for length in self.indices.shape[:2]], np.float32)
        rows, columns, steps = np.nonzero((self.indices == atom) & (self.coefficients != 0))
        sizes = np.abs(self.coefficients[rows, columns, steps])
        np.maximum.at(heat, (rows // pool, columns // pool), sizes)
        return heat

    def pursue(self, x: int, y: int) -> tuple[tuple[int, int, int], Pursuit]:
        """The left, top and side of the patch around a pixel, and its code. Takes microseconds."""
        square, patch = self._patch_around(x, y)
        code = self.coder.code(patch, self.indices.shape[2], EXACT * self.side)
        return square, trace(patch, code)

    def paths(self, x: int, y: int) -> Paths:
        """The same patch's codes by all solvers."""
        return self._finder.paths(self._patch_around(x, y)[1][0])

    @cached_property
    def _finder(self) -> PathFinder:
        return PathFinder(self.coder.atoms)

    def _patch_around(self, x: int, y: int) -> tuple[tuple[int, int, int], Array]:
        top, left = (
            min(max(at - self.side // 2, 0), length - self.side)
            for at, length in zip((y, x), self.levels.shape[:2], strict=True)
        )
        patch, _ = patches_at(self.levels, np.array([top]), np.array([left]), self.side)
        return (left, top, self.side), patch


def code_image(
    dictionary: Dictionary, levels: Array, sparsity: int, progress: Progress = silent
) -> Usage:
    """Code an image's mean-free patches, and rebuild it from them and their means."""
    dictionary = _fitted(dictionary, levels)
    side, coder = dictionary.side, Coder(dictionary.atoms)
    sparsity = min(sparsity, *dictionary.atoms.shape)
    stride = side // 2 if math.prod(levels.shape[:2]) <= OVERLAP_UP_TO else side
    shape = (*(len(patch_starts(length, side, stride)) for length in levels.shape[:2]), sparsity)
    indices, coefficients = np.zeros(shape, np.uint16), np.zeros(shape, np.float32)

    def rebuild(patches: Array, tops: Array, lefts: Array) -> Array:
        codes = coder.code(patches, sparsity, EXACT * side)
        places = -(-tops // stride), -(-lefts // stride)
        indices[places], coefficients[places] = codes.indices, codes.coefficients
        return codes.reconstruct()

    rebuilt = rebuilt_from_patches(levels, side, stride, rebuild, progress)
    error = float(np.mean((levels - rebuilt) ** 2, dtype=float))
    psnr = 10 * np.log10(WHITE**2 / error) if error else np.inf
    counts = np.bincount(indices[coefficients != 0], minlength=len(dictionary.atoms))
    return Usage(levels, rebuilt, psnr, coder, side, stride, indices, coefficients, counts)


def error_curve(dictionary: Dictionary, levels: Array, progress: Progress = silent) -> Array:
    """The RMS error that 0, 1, 2, … atoms leave in a fixed sample of the image's patches."""
    dictionary = _fitted(dictionary, levels)
    side, coder = dictionary.side, Coder(dictionary.atoms)
    patches = sample_patches(levels, side, CURVE_PATCHES)
    most = min(CURVE_ATOMS, *dictionary.atoms.shape)
    errors = [patches.std()]
    for count in range(1, most + 1):
        codes = coder.code(
            patches, count, progress=span(progress, (count - 1) / most, count / most)
        )
        errors.append(np.sqrt(np.mean((patches - codes.reconstruct()) ** 2)))
    return np.array(errors)


def _fitted(dictionary: Dictionary, levels: Array) -> Dictionary:
    """`levels` are in colour only for colour atoms."""
    if min(levels.shape[:2]) < (side := dictionary.side):
        raise InputError(f"The image is smaller than this dictionary's {side}×{side} atoms.")
    return dictionary if levels.ndim == 3 else dictionary.in_grey()
