"""Denoising from start to end: check, estimate the noise, run a method, and say what was done."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sparsegui.analysis.denoising.best import EFFORTS, noise_in
from sparsegui.analysis.denoising.channels import SMALLEST_SIDE, Channels
from sparsegui.analysis.denoising.profile import NoiseProfile
from sparsegui.analysis.denoising.settings import IN_GROUPS, TAKE_A_DICTIONARY, DenoiseSettings
from sparsegui.analysis.denoising.survey import NoiseSurvey, survey
from sparsegui.analysis.denoising.tiling import in_tiles
from sparsegui.arrays import Array, Box, Window
from sparsegui.errors import InputError
from sparsegui.lazy import deferred
from sparsegui.parallel import chunks, serial_blas
from sparsegui.progress import Progress, in_stages, silent, span
from sparsegui.sparse.dictionary import Dictionary

NO_NOISE = 1e-3  # levels
CLUSTER_CELLS = 1_000_000
# Noise of a few steps between a picture's values is like the faintest texture, more so in grey.
# By the number of colours: noise levels, and the shares of them that are removed.
FAINT = {1: ((1, 3.3, 5), (0, 0.55, 1)), 3: ((1, 2, 3, 4.5, 6), (0, 0.6, 0.86, 0.9, 1))}
ALL_TEXTURE = (
    "The picture's fine texture cannot be told from noise, so little or none was removed; "
    "raise the strength to remove more."
)
# Slow to import, and of no use to the default.
model_for = deferred("sparsegui.analysis.denoising.coding:model_for")
denoise_by_codes = deferred("sparsegui.analysis.denoising.coding:denoise_by_codes")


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
    strength: float = 1,
    mend: bool = True,
    dictionary: Dictionary | None = None,
    region: Box | None = None,
    name: str = "The image",
    progress: Progress = silent,
) -> DenoiseResult:
    """Remove an image's noise. A `region` is returned alone, as it would look in the whole."""
    settings = DenoiseSettings(method, sigma, strength, mend)
    image, results = np.asarray(array), []
    several = image.ndim == 3 and 4 < image.shape[2] <= min(image.shape[:2])
    for part, stage in in_stages([*np.moveaxis(image, 2, 0)] if several else [image], progress):
        found = survey(part, name, settings.mends, span(stage, 0, 0.1))
        results.append(denoise_surveyed(found, settings, dictionary, region, span(stage, 0.1, 1)))
    return (
        replace(as_one(results), image=np.dstack([at.image for at in results]))
        if several
        else results[0]
    )


def as_one(results: Sequence[DenoiseResult]) -> DenoiseResult:
    """One result for several channels, each with noise of its own. The image is the first's."""
    if len(results) == 1:
        return results[0]
    levels, notes = [at.sigma for at in results], [it for at in results for it in at.notes[:-1]]
    lasts = {at.notes[-1] for at in results}
    notes += lasts if len(lasts) == 1 else [f"The channels have {range_of(levels)}."]
    sigma = float(np.sqrt(np.mean(np.square(levels))))
    return replace(results[0], sigma=sigma, notes=tuple(dict.fromkeys(notes)))


def range_of(levels: Sequence[float]) -> str:
    return f"noise levels of {min(levels):.4g} to {max(levels):.4g}"


@serial_blas()
def denoise_surveyed(
    found: NoiseSurvey,
    settings: DenoiseSettings,
    dictionary: Dictionary | None,
    region: Box | None,
    progress: Progress,
) -> DenoiseResult:
    if not isinstance(dictionary, Dictionary | None):
        raise InputError("The dictionary must come from load_dictionary.")
    if dictionary is not None and settings.method not in TAKE_A_DICTIONARY:
        raise InputError(f"The method {settings.method} takes no dictionary; global and ksvd do.")
    channels, window = found.channels, _window(found.channels, region)
    profile, level, note = _noise_level(found, settings.sigma)
    share, held_back = _share_to_remove(found, settings)
    notes = *found.notes, *held_back, note
    result = DenoiseResult(channels.source[window], level, notes, settings)
    if not share or profile.sigmas.max() < NO_NOISE:
        if found.notes:
            return replace(result, image=in_tiles(channels, window, lambda at, _: 0 * at, progress))
        why = "There is no noise to remove" if channels.varied.any() else "The image is flat"
        unchanged = f"{why if settings.strength else 'The strength is 0'}; it is unchanged."
        return replace(
            result, image=result.image.copy(), notes=notes if held_back else (unchanged,)
        )
    profile = profile.scaled(max(settings.strength, 1))
    if settings.method not in IN_GROUPS:
        return _by_codes(result, found, window, profile, share, dictionary, progress)

    def removed(planes: Array, stage: Progress) -> Array:
        return np.float32(share) * noise_in(planes, profile, EFFORTS[settings.method], stage)

    return replace(result, image=in_tiles(channels, window, removed, progress))


def _window(channels: Channels, region: Box | None) -> Window:
    height, width = channels.pixels.shape[:2]
    left, top, wide, high = region or (0, 0, width, height)
    window = np.s_[max(top, 0) : min(top + high, height), max(left, 0) : min(left + wide, width)]
    if min(each.stop - each.start for each in window) < SMALLEST_SIDE:
        raise InputError(f"The region must cover at least {SMALLEST_SIDE} pixels each way.")
    return window


def _noise_level(found: NoiseSurvey, sigma: float | None) -> tuple[NoiseProfile, float, str]:
    estimate = f"{float(f'{found.sigma:.4g}'):g}"
    if sigma is None:
        return found.profile, found.sigma, f"Estimated the noise level as {estimate}."
    note, channels = f"Used a noise level of {sigma:g}; the estimate is {estimate}.", found.channels
    # A given level keeps the estimate's shape, if there is noise enough to have shown that.
    if found.sigma > max(sigma / 3, NO_NOISE * channels.levels.unit):
        return found.profile.scaled(sigma / found.sigma), sigma, note
    each = sigma / channels.levels.unit / np.sqrt(channels.colours)
    return NoiseProfile.white(np.full(channels.colours, each)), sigma, note


def _share_to_remove(found: NoiseSurvey, settings: DenoiseSettings) -> tuple[float, list[str]]:
    """Less of what may be texture, unless the user gives the level or a strength over 1."""
    share, notes = 1.0, []
    if settings.method in IN_GROUPS and not settings.sigma:
        share = float(np.interp(found.visible_sigma, *FAINT[found.channels.colours]))
        doubted = found.trust < 0.5 and share * found.profile.overall[0] > 1
        notes = [ALL_TEXTURE] if doubted and 0 < settings.strength < 2 else []
        share *= found.trust
    return float(np.interp(settings.strength, (0, 1, 2), (0, share, 1))), notes


def _by_codes(
    result: DenoiseResult,
    found: NoiseSurvey,
    window: Window,
    profile: NoiseProfile,
    share: float,
    dictionary: Dictionary | None,
    progress: Progress,
) -> DenoiseResult:
    channels, method = found.channels, result.settings.method
    top, (height, width) = window[0].start, (at.stop - at.start for at in window)
    strips = [(at, np.s_[top + at.start : top + at.stop, window[1]]) for at in chunks(height, 256)]
    noisy = np.empty((channels.colours, height, width), np.float32)
    for rows, strip in strips:
        noisy[:, rows] = np.moveaxis(channels.planes(strip), 2, 0)[: channels.colours]
    sigmas = np.maximum(profile.overall[: channels.colours], NO_NOISE)
    learning = 0.6 if method in ("ksvd", "clustered") else 0
    try:
        model = model_for(noisy, sigmas, method, dictionary, span(progress, 0, learning))
    except InputError as error:
        raise InputError(f"{found.name}: too small or too flat for this method. {error}") from None
    clean = denoise_by_codes(noisy, sigmas, model, span(progress, learning, 1))
    image = np.empty(result.image.shape, result.image.dtype.newbyteorder("="))
    for rows, strip in strips:
        planes = [
            at[rows] + share * (it[rows] - at[rows]) for at, it in zip(noisy, clean, strict=True)
        ]
        image[rows] = channels.to_image(strip, np.dstack(planes))
    result = replace(result, image=image, dictionary=model.dictionary)
    if model.centres is None:
        return result
    cell = int(np.ceil(np.sqrt(noisy[0].size / CLUSTER_CELLS)))
    return replace(result, cluster_map=model.cluster_map(noisy[0], cell), cell=cell)
