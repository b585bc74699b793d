"""Denoising an image file, scoring it against a reference, and saving it with its tags."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from sparsegui.analysis.denoising.pipeline import DenoiseResult, denoise
from sparsegui.analysis.denoising.settings import DenoiseSettings
from sparsegui.arrays import Array, Box
from sparsegui.errors import InputError
from sparsegui.files.images.reader import ImageRef, frame_source, list_frames, read_image
from sparsegui.files.provenance import Provenance, provenance_of
from sparsegui.imaging.fidelity import psnr, ssim
from sparsegui.imaging.image import Image
from sparsegui.imaging.levels import USUAL_WHITES, ends_of
from sparsegui.progress import Progress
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
    source: Array
    window: tuple[slice, slice]
    image: Image
    result: DenoiseResult

    def score(self, reference: CleanImage) -> Fidelity:
        truth, peak = reference.pixels[self.window], reference.peak
        both = self.source[self.window], self.image.pixels
        return Fidelity(*(score(each, truth, peak) for score in (psnr, ssim) for each in both))

    def score_against(self, reference: Path) -> Fidelity:
        return self.score(read_reference(reference, self.source))


def only_frame(path: Path) -> ImageRef:
    frames = list_frames(path)
    if len(frames) > 1:
        raise InputError(f"{path}: has {len(frames)} pages; denoise them one by one in the window.")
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
    result = denoise(
        source.with_alpha(),
        settings.sigma,
        settings.method,
        dictionary=dictionary,
        region=region,
        name=frame.name,
        progress=progress,
    )
    left, top, width, height = region or (0, 0, *source.pixels.shape[1::-1])
    window = np.s_[top : top + height, left : left + width]
    image = replace(source, pixels=result.image)
    if source.alpha is not None:
        image = Image(np.squeeze(result.image[..., :-1]), source.alpha[window], source.tags)
    provenance["sigma"] = float(result.sigma)
    image = replace(image, provenance=provenance)
    return Denoised(frame, region, source.pixels, window, image, result)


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
