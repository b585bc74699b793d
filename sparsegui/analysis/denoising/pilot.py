"""A first guess at the clean picture, by a small network that is told what the noise is like.

It sees local contrast in units of the local noise, so that depth and exposure do not matter to it.
"""

import numpy as np

from sparsegui.analysis.denoising.bands import folded, unfolded
from sparsegui.analysis.denoising.profile import NoiseProfile
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur, enlarge, shrink
from sparsegui.imaging.network import BundledNetwork

NETWORK = BundledNetwork("denoising_pilot.onnx", 8)
DETAILS, INPUTS = 15, 32  # planes: the first are detail, and the rest describe the noise
WEAKEST = 0.3  # of the strongest plane's noise: a plane with less is shown in this unit
LINEAR, STRANGE = 24.0, 20.0  # sigmas of contrast, beyond which it is compressed; and is ignored


def pilot_inputs(planes: Array, profile: NoiseProfile) -> tuple[Array, Array]:
    """The pilot network's inputs.

    Of H×W×3 planes with even sides; and their noise's standard deviations, at half the size.
    """
    half = shrink(planes, 2)
    near, far = blur(half, 1.3), enlarge(blur(shrink(half, 4), 1.5), 4, half.shape)
    sigmas = profile.at(blur(half[..., 0], 0.8))
    strongest = np.maximum(np.maximum(sigmas[..., :1], sigmas[..., 1:2]), sigmas[..., 2:]) + 1e-9
    gains = np.moveaxis(1 / np.maximum(sigmas, WEAKEST * strongest), 2, 0)
    inputs = np.empty((INPUTS, *half.shape[:2]), np.float32)
    detail = inputs[:DETAILS].reshape(-1, *gains.shape)
    inputs[: DETAILS - 3] = folded(planes - enlarge(near, 2, planes.shape))
    detail[-1] = np.moveaxis(near - far, 2, 0)
    detail *= gains
    detail /= np.sqrt(np.sqrt(1 + np.square(detail / LINEAR)))
    inputs[DETAILS : DETAILS + 3] = np.moveaxis(sigmas / strongest, 2, 0)
    inputs[DETAILS + 3 : DETAILS + 5] = np.moveaxis(
        near[..., 1:] / (np.abs(near[..., :1]) + 10), 2, 0
    ).clip(-2, 2)
    inputs[DETAILS + 5 :] = np.log(profile.spectra.reshape(-1, 1, 1) + 0.02) / 2
    return inputs, sigmas


def pilot_noise(planes: Array, profile: NoiseProfile) -> Array:
    """The noise that is thought to be in the planes."""
    inputs, sigmas = pilot_inputs(planes, profile)
    found = NETWORK(inputs).reshape(4, 3, *inputs.shape[1:]) * np.moveaxis(sigmas, 2, 0)
    # It never met noise so faint beside the detail, where there is nothing to gain either.
    contrast = blur(np.abs(inputs[0]) + np.abs(inputs[9]), 1.5) / (2 * STRANGE)
    found /= 1 + np.square(np.square(contrast))
    return unfolded(found.reshape(-1, *inputs.shape[1:]))
