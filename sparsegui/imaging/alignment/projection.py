"""`geometry.apply` for kernels, apart so that geometry does not need numba."""

from sparsegui.arrays import Array
from sparsegui.kernels import kernel


@kernel(error_model="numpy", forceinline=True)
def project(transform: Array, x: float, y: float) -> tuple[float, float]:
    shrinking = 1 / (transform[2, 0] * x + transform[2, 1] * y + transform[2, 2])
    u = transform[0, 0] * x + transform[0, 1] * y + transform[0, 2]
    v = transform[1, 0] * x + transform[1, 1] * y + transform[1, 2]
    return u * shrinking, v * shrinking
