"""Denoising an image file, scoring it against a reference, and saving it with its tags."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from sparsegui.arrays import Array, full_scale
from sparsegui.denoising.pipeline import DenoiseResult, Region, denoise
from sparsegui.denoising.settings import DenoiseSettings
from sparsegui.errors import InputError
from sparsegui.features.fidelity import psnr, ssim
from sparsegui.features.levels import black_and_white, bulk_range
from sparsegui.files.dictionaries import Dictionary
from sparsegui.files.images.model import Image
from sparsegui.files.images.reader import ImageRef, list_frames
from sparsegui.files.images.writer import write_image
from sparsegui.progress import Progress
from sparsegui.workflows.inputs import protect_sources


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

    inputs: list[ImageRef]
    region: Region | None
    source: Array
    window: tuple[slice, slice]
    image: Image
    result: DenoiseResult
    fidelity: Fidelity | None

    @property
    def notes(self) -> list[str]:
        return [*self.result.notes, *([str(self.fidelity)] if self.fidelity else [])]

    def save(self, path: Path) -> list[str]:
        protect_sources(path, self.inputs)
        return write_image(path, self.image)


def only_frame(path: Path) -> ImageRef:
    frames = list_frames(path)
    if len(frames) > 1:
        raise InputError(f"{path}: has {len(frames)} pages; denoise them one by one in the window.")
    return frames[0]


def denoise_file(
    frame: ImageRef,
    settings: DenoiseSettings,
    dictionary: Dictionary | None,
    reference: ImageRef | None,
    region: Region | None,
    progress: Progress,
) -> Denoised:
    source = frame.read()
    truth = _reference_for(source.pixels, reference) if reference else None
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
    noisy, image = source.pixels[window], replace(source, pixels=result.image)
    if source.alpha is not None:
        image = Image(np.squeeze(result.image[..., :-1]), source.alpha[window], source.tags)
    fidelity = None
    if truth is not None:
        peak = black_and_white(bulk_range(truth), truth.dtype).span
        scale = (
            1
            if "f" in (noisy.dtype.kind, truth.dtype.kind)
            else full_scale(truth.dtype) / full_scale(noisy.dtype)
        )
        both = [each if scale == 1 else each * np.float32(scale) for each in (noisy, image.pixels)]
        fidelity = Fidelity(
            *(score(each, truth[window], peak) for score in (psnr, ssim) for each in both)
        )
    return Denoised(
        [frame, *([reference] if reference else [])],
        region,
        source.pixels,
        window,
        image,
        result,
        fidelity,
    )


def _reference_for(pixels: Array, reference: ImageRef) -> Array:
    truth = reference.read().pixels
    if truth.ndim == 2 and pixels.ndim == 3:  # noise can make a grey picture a colour one
        truth = np.dstack([truth] * 3)
    if truth.shape != pixels.shape:
        raise InputError(f"{reference.name}: a reference must match the image in size and colour.")
    return truth
