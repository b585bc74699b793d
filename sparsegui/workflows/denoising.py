"""Denoising an image file, scoring it against a reference, and saving it with its tags."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from sparsegui.analysis.denoising.pipeline import DenoiseResult, denoise
from sparsegui.analysis.denoising.settings import DenoiseSettings
from sparsegui.arrays import Array, Box
from sparsegui.errors import InputError
from sparsegui.files.images.grouping import Picks, picked
from sparsegui.files.images.reader import ImageRef, axes_of, frame_source, list_frames, read_image
from sparsegui.files.provenance import Provenance, provenance_of
from sparsegui.imaging.fidelity import psnr, ssim
from sparsegui.imaging.image import Image
from sparsegui.imaging.levels import USUAL_WHITES, ends_of
from sparsegui.progress import Progress, in_stages
from sparsegui.sparse.dictionary import Dictionary

BRIGHTNESS_SLACK = 0.05  # of the range


@dataclass(frozen=True)
class CleanImage:
    """A clean image, and the range from black to white, in the noisy image's units."""

    pixels: Array
    peak: float


@dataclass(frozen=True)
class Fidelity:
    psnr_before: float
    psnr: float
    ssim_before: float
    ssim: float

    def __str__(self) -> str:
        return (
            f"Against the reference: PSNR {self.psnr_before:.2f} → {self.psnr:.2f} dB, "
            f"SSIM {self.ssim_before:.3f} → {self.ssim:.3f}."
        )


@dataclass(frozen=True)
class Denoised:
    """`image` is the `window` of the noisy `source`: all of it, unless there is a `region`."""

    frame: ImageRef
    region: Box | None
    source: Image
    window: tuple[slice, slice]
    image: Image
    result: DenoiseResult

    def score(self, reference: CleanImage) -> Fidelity:
        truth, peak = reference.pixels[self.window], reference.peak
        both = self.source.pixels[self.window], self.image.pixels
        return Fidelity(*(score(each, truth, peak) for score in (psnr, ssim) for each in both))

    def score_against(self, reference: Path) -> Fidelity:
        return self.score(read_reference(reference, self.source.pixels))


def only_frame(path: Path, picks: Picks) -> ImageRef:
    frames = picked(list_frames(path), picks)
    if axes := axes_of([each.place for each in frames]):
        raise InputError(
            f"{path}: has {len(frames)} pages; choose one with --{' and --'.join(axes)}, or "
            "denoise them all as a batch."
        )
    return frames[0]


def denoising_provenance(
    frames: Iterable[ImageRef],
    settings: DenoiseSettings,
    dictionary: Dictionary | None,
    region: Box | None,
) -> Provenance:
    chosen = {"dictionary": dictionary and dictionary.fingerprint, "region": region}
    return provenance_of("denoise", settings.record() | chosen, map(frame_source, frames))


def denoise_file(
    frame: ImageRef,
    settings: DenoiseSettings,
    dictionary: Dictionary | None,
    region: Box | None,
    progress: Progress,
) -> Denoised:
    source = frame.read()
    progress(0, "Opening")
    provenance = denoising_provenance([frame], settings, dictionary, region)
    left, top, width, height = region or (0, 0, *source.pixels.shape[1::-1])
    window = np.s_[top : top + height, left : left + width]
    parts = [source] if source.bands is None else [*map(source.band, range(source.bands.shape[2]))]
    options: dict[str, Any] = {"dictionary": dictionary, "region": region, "name": frame.name}
    results = [
        denoise(part.with_alpha(), settings.sigma, settings.method, **options, progress=stage)
        for part, stage in in_stages(parts, progress)
    ]
    colours = slice(None if source.alpha is None else -1)
    planes = [np.atleast_3d(each.image)[..., colours] for each in results]
    alpha = None if source.alpha is None else source.alpha[window]
    image = Image.of(np.dstack(planes) if len(planes) > 1 else planes[0], alpha, source.tags)
    result = results[0] if len(results) == 1 else _as_one(results, image)
    image = replace(image, provenance=provenance | {"sigma": float(result.sigma)})
    return Denoised(frame, region, source, window, image, result)


def _as_one(results: list[DenoiseResult], image: Image) -> DenoiseResult:
    """Each channel has noise of its own."""
    levels = [each.sigma for each in results]
    note = f"The channels have noise levels of {min(levels):.4g} to {max(levels):.4g}."
    sigma = float(np.sqrt(np.mean(np.square(levels))))
    return replace(results[0], image=image.with_alpha(), sigma=sigma, notes=(note,))


def read_reference(path: Path, noisy: Array) -> CleanImage:
    truth = read_image(path).pixels
    if truth.ndim == 2 and noisy.ndim == 3:  # noise can make a grey picture a colour one
        truth = np.dstack([truth] * 3)
    if truth.shape != noisy.shape:
        raise InputError(f"{path}: a reference must match the image in size and colour.")
    peak = ends_of(truth).span
    mean, own = (float(np.nanmean(each[::2, ::2], dtype=float)) for each in (noisy, truth))
    # It may be stored at another depth: take the usual ratio that makes the two as bright.
    whites = [[255] if each.dtype == np.uint8 else USUAL_WHITES for each in (noisy, truth)]
    ratios = [white / other for white in whites[0] for other in whites[1]]
    ratio = min(ratios, key=lambda each: abs(mean / each - own))
    if abs(mean - own) < BRIGHTNESS_SLACK * peak:
        ratio = 1
    elif not abs(mean / ratio - own) < BRIGHTNESS_SLACK * peak:
        raise InputError(f"{path}: this reference is not as bright as the image, on any scale.")
    return CleanImage(truth if ratio == 1 else truth * np.float32(ratio), peak * ratio)
