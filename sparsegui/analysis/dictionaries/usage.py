"""How a dictionary codes one image: which atoms it uses where, and what is left over."""

from dataclasses import dataclass

import numpy as np

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.levels import WHITE
from sparsegui.progress import Progress, silent, span
from sparsegui.sparse.dictionary import Dictionary
from sparsegui.sparse.omp import Coder
from sparsegui.sparse.patches import overlap_average, patch_starts, sample_patches, take_patches
from sparsegui.sparse.pursuit import Pursuit, trace

OVERLAP_UP_TO = 3_000_000  # pixels: in larger images patches only touch, which is 4 times quicker
CURVE_PATCHES = 3000
CURVE_ATOMS = 16
EXACT = 0.01  # levels of RMS residual at which a patch needs no more atoms


@dataclass(frozen=True)
class Usage:
    """`indices` and `coefficients` are rows × columns × sparsity, for patches `stride` apart."""

    grey: Array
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
        top, left = (
            min(max(at - self.side // 2, 0), length - self.side)
            for at, length in zip((y, x), self.grey.shape, strict=True)
        )
        patch, _ = take_patches(self.grey, np.array([top]), np.array([left]), self.side)
        code = self.coder.code(patch, self.indices.shape[2], EXACT * self.side)
        return (left, top, self.side), trace(patch, code)


def code_image(
    dictionary: Dictionary, grey: Array, sparsity: int, progress: Progress = silent
) -> Usage:
    """Code mean-free patches of a grey image, and rebuild it from them and their means."""
    side, coder = dictionary.side, Coder(dictionary.atoms)
    _require_room(grey, side)
    sparsity = min(sparsity, *dictionary.atoms.shape)
    stride = side // 2 if grey.size <= OVERLAP_UP_TO else side
    shape = (*(len(patch_starts(length, side, stride)) for length in grey.shape), sparsity)
    indices, coefficients = np.zeros(shape, np.uint16), np.zeros(shape, np.float32)

    def make(tops: Array, lefts: Array) -> list[Array]:
        patches, means = take_patches(grey, tops, lefts, side)
        codes = coder.code(patches, sparsity, EXACT * side)
        places = -(-tops // stride), -(-lefts // stride)
        indices[places], coefficients[places] = codes.indices, codes.coefficients
        return [codes.reconstruct() + means[:, None]]

    (rebuilt,) = overlap_average(grey.shape, side, stride, make, progress)
    error = float(np.mean((grey - rebuilt) ** 2, dtype=float))
    psnr = 10 * np.log10(WHITE**2 / error) if error else np.inf
    counts = np.bincount(indices[coefficients != 0], minlength=len(dictionary.atoms))
    return Usage(grey, rebuilt, psnr, coder, side, stride, indices, coefficients, counts)


def error_curve(dictionary: Dictionary, grey: Array, progress: Progress = silent) -> Array:
    """The RMS error that 0, 1, 2, … atoms leave in a fixed sample of the image's patches."""
    side, coder = dictionary.side, Coder(dictionary.atoms)
    _require_room(grey, side)
    patches = sample_patches(grey, side, CURVE_PATCHES)
    most = min(CURVE_ATOMS, *dictionary.atoms.shape)
    errors = [patches.std()]
    for count in range(1, most + 1):
        codes = coder.code(
            patches, count, progress=span(progress, (count - 1) / most, count / most)
        )
        errors.append(np.sqrt(np.mean((patches - codes.reconstruct()) ** 2)))
    return np.array(errors)


def _require_room(grey: Array, side: int) -> None:
    if min(grey.shape) < side:
        raise InputError(f"The image is smaller than this dictionary's {side}×{side} atoms.")
