"""Denoising from start to end: check, estimate the noise, run a method, and say what was done."""

from dataclasses import dataclass, replace

import numpy as np

from sparsegui.analysis.denoising.best import denoise_by_groups
from sparsegui.analysis.denoising.channels import Channels
from sparsegui.analysis.denoising.coding import (
    PatchModel,
    denoise_by_codes,
    learn_clustered,
    learn_ksvd,
)
from sparsegui.analysis.denoising.noise import estimate_sigma
from sparsegui.analysis.denoising.settings import TAKE_A_DICTIONARY, DenoiseSettings
from sparsegui.arrays import Array, Box
from sparsegui.errors import InputError
from sparsegui.progress import Progress, silent, span
from sparsegui.sparse.dictionary import Dictionary, bundled_dictionary

NO_NOISE = 1e-3  # levels
CLUSTER_CELLS = 1_000_000


@dataclass(frozen=True)
class DenoiseResult:
    """`sigma` is in the image's units. `best` has no one `dictionary`, and only `clustered` has a
    `cluster_map`, which holds the cluster of each square of `cell` pixels.
    """

    image: Array
    sigma: float
    notes: tuple[str, ...]
    settings: DenoiseSettings
    dictionary: Dictionary | None = None
    cluster_map: Array | None = None
    cell: int = 1


def denoise(
    array: Array,
    sigma: float | None = None,
    method: str = "best",
    *,
    dictionary: Dictionary | None = None,
    region: Box | None = None,
    name: str = "The image",
    progress: Progress = silent,
) -> DenoiseResult:
    """Remove white noise. A `region` is returned alone, at the whole image's noise level."""
    settings = DenoiseSettings(method, sigma)
    if not isinstance(dictionary, Dictionary | None):
        raise InputError("The dictionary must come from load_dictionary.")
    if dictionary is not None and method not in TAKE_A_DICTIONARY:
        raise InputError(f"The method {method} takes no dictionary; global and ksvd do.")
    channels = Channels.of(np.asarray(array), name)
    progress(0, "Measuring the noise")
    sigmas, notes = _noise_levels(channels, sigma)
    level = float(np.sqrt(np.mean(sigmas**2)) * channels.unit) if sigma is None else sigma
    if region:
        channels = channels.cropped(region)
    if sigmas.max() < NO_NOISE:
        flat = not np.ptp(channels.planes, axis=(1, 2)).any()
        note = "The image is flat" if flat else "There is no noise to remove"
        return DenoiseResult(
            channels.source.copy(), level, (f"{note}; it is unchanged.",), settings
        )
    sigmas = np.maximum(sigmas, NO_NOISE)
    if method == "best":
        planes = denoise_by_groups(channels.planes, sigmas, progress)
        return DenoiseResult(channels.to_image(planes), level, notes, settings)
    learning = 0.6 if method in ("ksvd", "clustered") else 0
    try:
        model = _model(
            channels.planes[0], sigmas[0], method, dictionary, span(progress, 0, learning)
        )
    except InputError as error:
        raise InputError(f"{name}: too small or too flat for this method. {error}") from None
    planes = denoise_by_codes(channels.planes, sigmas, model, span(progress, learning, 1))
    result = DenoiseResult(channels.to_image(planes), level, notes, settings, model.dictionary)
    if model.centres is None:
        return result
    cell = int(np.ceil(np.sqrt(planes[0].size / CLUSTER_CELLS)))
    return replace(result, cluster_map=model.cluster_map(channels.planes[0], cell), cell=cell)


def _noise_levels(channels: Channels, sigma: float | None) -> tuple[Array, tuple[str, ...]]:
    """A level a plane: a camera's noise is not as strong in colour as in brightness."""
    clipped = channels.clipped()
    found = np.array([estimate_sigma(plane, clipped) for plane in channels.planes])
    overall = float(np.sqrt(np.mean(found**2)))
    estimate = f"{float(f'{overall * channels.unit:.4g}'):g}"
    if sigma is None:
        return found, (f"Estimated the noise level as {estimate}.",)
    wanted = sigma / channels.unit
    # A given level keeps the balance between planes, if there is noise enough to have shown it.
    balance = found / overall if overall > max(wanted / 3, NO_NOISE) else np.ones_like(found)
    return wanted * balance, (f"Used a noise level of {sigma:g}; the estimate is {estimate}.",)


def _model(
    plane: Array, sigma: float, method: str, chosen: Dictionary | None, progress: Progress
) -> PatchModel:
    if method == "clustered":
        return learn_clustered(plane, sigma, progress)
    dictionary = chosen or bundled_dictionary("general" if method == "global" else "dct")
    if min(plane.shape) < dictionary.side:
        raise InputError(f"The dictionary's atoms are {dictionary.side} pixels wide.")
    return (
        learn_ksvd(plane, sigma, dictionary, progress)
        if method == "ksvd"
        else PatchModel(dictionary)
    )
