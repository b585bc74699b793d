"""Sparse codes in a kernel's space, by random coordinate descent."""

import numpy as np

from sparsegui.arrays import Array
from sparsegui.kernels import kernel

TOLERANCE = 1e-4  # the largest change of a coefficient in a sweep
MAX_SWEEPS = 200


@kernel(fastmath=True)
def kernel_code(kernel: Array, likeness: Array, penalty: float, left_out: int = -1) -> Array:
    """min ½‖φ(y) − Φw‖² + penalty·‖w‖₁ from K = ΦᵀΦ, whose diagonal is 1, and k = Φᵀφ(y).

    For i in random order, wᵢ ← soft(kᵢ − Σ_{j≠i} Kᵢⱼwⱼ, penalty). Every call takes the same orders.
    """
    np.random.seed(0)
    code, gains, order = np.zeros_like(likeness), likeness.copy(), np.arange(len(likeness))
    for _ in range(MAX_SWEEPS):
        np.random.shuffle(order)
        largest = 0.0
        for atom in order:
            pull = gains[atom] + code[atom]
            change = np.float32(np.sign(pull) * max(abs(pull) - penalty, 0.0) - code[atom])
            if change != 0 and atom != left_out:
                code[atom] += change
                row, largest = kernel[atom], max(largest, abs(float(change)))
                for other in range(len(gains)):
                    gains[other] -= change * row[other]
        if largest < TOLERANCE:
            break
    return code
