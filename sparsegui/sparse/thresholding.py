"""Codes under an L1 or an L1/2 penalty. Both solvers work from DDᵀ and xDᵀ, a signal a row."""

import numpy as np

from sparsegui.arrays import Array
from sparsegui.kernels import kernel

TOLERANCE = 1e-6  # the largest change of a coefficient, over the largest correlation
MAX_SWEEPS = 20_000
MAX_STEPS = 1000
HALF_THRESHOLD = 54 ** (1 / 3) / 4  # under an L1/2 penalty of 1, less than this becomes 0


def lasso(gram: Array, correlations: Array, penalty: float) -> Array:
    """min ‖x − wD‖² + penalty·Σ|wᵢ|, by coordinate descent (Friedman et al. 2007)."""
    correlations = np.array(correlations, float, order="C", ndmin=2)
    codes = np.zeros(correlations.shape)
    _descend(np.ascontiguousarray(gram, float), correlations, float(penalty), codes)
    return codes


def half_thresholding(
    gram: Array, correlations: Array, penalty: float, largest: float, start: Array
) -> Array:
    """A local minimum of ‖x − wD‖² + penalty·Σ|wᵢ|^½ near `start` (Xu et al. 2012).

    `largest` is the largest eigenvalue of `gram`, which bounds the step.
    """
    correlations, codes = (
        np.array(each, float, order="C", ndmin=2) for each in (correlations, start)
    )
    _iterate(np.ascontiguousarray(gram, float), correlations, float(penalty), 0.99 / largest, codes)
    return codes


@kernel()
def _descend(gram: Array, correlations: Array, penalty: float, codes: Array) -> None:
    for signal in range(len(codes)):
        code, gains = codes[signal], correlations[signal].copy()
        enough = TOLERANCE * np.abs(gains).max()
        for _ in range(MAX_SWEEPS):
            largest = 0.0
            for atom in range(len(code)):
                if gram[atom, atom] > 0:
                    pull = gains[atom] + gram[atom, atom] * code[atom]
                    shrunk = np.sign(pull) * max(abs(pull) - penalty / 2, 0.0) / gram[atom, atom]
                    largest = max(largest, _move(gram, gains, code, atom, shrunk))
            if largest <= enough:
                break


@kernel()
def _iterate(gram: Array, correlations: Array, penalty: float, step: float, codes: Array) -> None:
    weight = penalty * step
    threshold = HALF_THRESHOLD * weight ** (2 / 3)
    for signal in range(len(codes)):
        code = codes[signal]
        gains, enough = correlations[signal].copy(), TOLERANCE * np.abs(correlations[signal]).max()
        for used in np.flatnonzero(code):
            gains -= code[used] * gram[used]
        for _ in range(MAX_STEPS):
            stepped, largest = code + step * gains, 0.0
            for atom in range(len(code)):
                value = 0.0
                if abs(stepped[atom]) > threshold:
                    angle = np.arccos(weight / 8 * (abs(stepped[atom]) / 3) ** -1.5)
                    value = 2 / 3 * stepped[atom] * (1 + np.cos(2 * np.pi / 3 - 2 / 3 * angle))
                largest = max(largest, _move(gram, gains, code, atom, value))
            if largest <= enough:
                break


@kernel(inline="always")
def _move(gram: Array, gains: Array, code: Array, atom: int, value: float) -> float:
    """Set a coefficient, keeping `gains` equal to the residual's correlations."""
    change = value - code[atom]
    if change != 0:
        code[atom] = value
        for other in range(len(code)):
            gains[other] -= change * gram[atom, other]
    return abs(change)
