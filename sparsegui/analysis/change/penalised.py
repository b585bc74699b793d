"""The paper's L1 estimators: least squares on both frames, plus a penalty on their difference d.

The best x₁ for any d has a closed form, which leaves ½(z − Φd)ᵀN⁻¹(z − Φd) + ‖Kd‖₁/b, with
z = y₂ − Φy₁ and N = σ²(I + ΦΦᵀ). That is solved by Chambolle and Pock's (2011) primal-dual method.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pywt

from sparsegui.analysis.change.blocks import to_blocks, to_frame
from sparsegui.analysis.change.linear import LEAST_NOISE
from sparsegui.arrays import Array
from sparsegui.progress import Progress

STEPS = 150
SPREAD = 0.4  # b, over the usual difference's root mean square
WAVELET, ADJOINT, LEVELS = "bior4.4", "rbio4.4", 3


@dataclass(frozen=True)
class Penalty:
    """K and its adjoint. `size` bounds ‖K‖². A `joint` one takes the length of K's two parts."""

    forward: Callable[[Array], Array]
    adjoint: Callable[[Array], Array]
    size: float
    joint: bool = False


def penalised_difference(
    kind: str,
    reference: Array,
    measured: Array,
    matrix: Array,
    noise: float,
    usual: float,
    progress: Progress,
) -> Array:
    """Estimate the difference under a penalty of this `kind`.

    `reference` divides into blocks. `usual` is a difference's root mean square.
    """
    penalty, spread, side = PENALTIES[kind], SPREAD * usual, int(matrix.shape[1] ** 0.5)
    surprise = measured - to_blocks(reference, side) @ matrix.T
    stride, products = 4 * spread**2 / penalty.size**0.5, matrix @ matrix.T
    covariance = max(noise, LEAST_NOISE) ** 2 * (np.eye(len(matrix)) + products)
    gain = np.linalg.solve(products + covariance / stride, matrix)
    pull, kept = (
        (surprise @ gain).astype(np.float32),
        (np.eye(side**2) - matrix.T @ gain).astype(np.float32),
    )
    difference = ahead = to_frame(pull, reference.shape)
    dual = np.zeros_like(penalty.forward(difference))
    for number in range(STEPS):
        progress(number / STEPS, "Estimating")
        dual += penalty.forward(ahead) / np.float32(stride * penalty.size)
        lengths = np.hypot(*dual) if penalty.joint else np.abs(dual)
        dual /= np.maximum(lengths * np.float32(spread), 1)
        moved = to_blocks(difference - np.float32(stride) * penalty.adjoint(dual), side)
        earlier, difference = difference, to_frame(moved @ kept + pull, reference.shape)
        ahead = 2 * difference - earlier
    return difference


def _gradient(image: Array) -> Array:
    return np.array(
        [np.diff(image, axis=0, append=image[-1:]), np.diff(image, append=image[:, -1:])]
    )


def _gradient_adjoint(parts: Array) -> Array:
    image = -parts[0] - parts[1]
    image[1:] += parts[0, :-1]
    image[:, 1:] += parts[1, :, :-1]
    return image


def _wavelets(image: Array) -> Array:
    bands = image.copy()
    for level in range(LEVELS):
        corner = bands[: len(image) >> level, : image.shape[1] >> level]
        low, (across, down, diagonal) = pywt.dwt2(corner, WAVELET, "periodization")
        corner[:] = np.block([[low, down], [across, diagonal]])
    return bands


def _wavelets_adjoint(bands: Array) -> Array:
    image = bands.copy()
    for level in reversed(range(LEVELS)):
        corner = image[: len(image) >> level, : image.shape[1] >> level]
        (low, down), (across, diagonal) = (np.hsplit(half, 2) for half in np.vsplit(corner, 2))
        corner[:] = pywt.idwt2((low, (across, down, diagonal)), ADJOINT, "periodization")
    return image


PENALTIES = {
    "l1": Penalty(lambda image: image, lambda image: image, 1),
    "tv": Penalty(_gradient, _gradient_adjoint, 8, joint=True),
    "tv-anisotropic": Penalty(_gradient, _gradient_adjoint, 8),
    "bpdn": Penalty(_wavelets, _wavelets_adjoint, 2.5),
}
