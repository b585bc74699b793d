"""Denoising an image file, scoring it against a reference, and saving it with its tags."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from sparsegui.analysis.denoising.pipeline import DenoiseResult, as_one, denoise_surveyed, range_of
from sparsegui.analysis.denoising.settings import DenoiseSettings
from sparsegui.analysis.denoising.survey import NoiseSurvey, survey
from sparsegui.arrays import Array, Box, window_of
from sparsegui.errors import InputError
from sparsegui.files.images.grouping import Picks, picked
from sparsegui.files.images.reader import AXES, ImageRef, frame_source, list_frames, read_image
from sparsegui.files.provenance import Provenance, file_source, provenance_of
from sparsegui.files.stack import Stack, stacks_of
from sparsegui.files.stack_writer import write_stack
from sparsegui.imaging.fidelity import psnr, ssim
from sparsegui.imaging.image import Image
from sparsegui.imaging.levels import USUAL_WHITES, ends_of
from sparsegui.imaging.missing import opacity_of
from sparsegui.progress import Progress, in_stages, span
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
            f"Likeness to the clean copy: PSNR {self.psnr_before:.2f} → {self.psnr:.2f} dB, "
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


@dataclass(frozen=True)
class Surveyed:
    """A frame with its noise measured: once for grey or RGB, and else for each channel."""

    frame: ImageRef
    source: Image
    surveys: list[NoiseSurvey]


def frames_to_denoise(path: Path, picks: Picks) -> list[ImageRef]:
    """A file's one frame, or the times and planes of one series. A folder is a DICOM series."""
    frames = picked(
        [at for each in stacks_of(path) for at in each.frames]
        if path.is_dir()
        else list_frames(path),
        picks,
    )
    if not frames:
        raise InputError(f"{path}: there are no images in this folder.")
    if (count := len({each.place.series for each in frames})) > 1:
        raise InputError(
            f"{path}: it has {count} series; choose one with --series, or use a batch."
        )
    return frames


def denoising_provenance(
    frames: Iterable[ImageRef],
    settings: DenoiseSettings,
    dictionary: Dictionary | None,
    region: Box | None,
) -> Provenance:
    chosen = {"dictionary": dictionary and dictionary.fingerprint, "region": region}
    return provenance_of("denoise", settings.record() | chosen, map(frame_source, frames))


def survey_file(frame: ImageRef, mend: bool, progress: Progress, alone: bool = True) -> Surveyed:
    """A channel or a frame that is wholly missing passes through, unless it is all there is."""
    source = frame.read()

    def surveyed(part: Image, stage: Progress) -> NoiseSurvey:
        pixels, opacity = part.with_alpha(), opacity_of(part.values, part.alpha)
        if opacity is None or opacity.any() or (alone and source.bands is None):
            return survey(pixels, frame.name, mend, stage)
        blank = survey(np.zeros_like(part.pixels), frame.name, False, stage)
        return replace(blank, channels=replace(blank.channels, source=pixels))

    return Surveyed(frame, source, [surveyed(*at) for at in in_stages(source.parts(), progress)])


def denoise_file(
    frame: ImageRef,
    settings: DenoiseSettings,
    dictionary: Dictionary | None,
    region: Box | None,
    progress: Progress,
) -> Denoised:
    found = survey_file(frame, settings.mends, span(progress, 0, 0.1))
    return denoise_frame(found, settings, dictionary, region, span(progress, 0.1, 1))


def denoise_stack(
    frames: Sequence[ImageRef],
    settings: DenoiseSettings,
    dictionary: Dictionary | None,
    path: Path,
    compress: bool,
    progress: Progress,
) -> tuple[float, list[str]]:
    """Denoise each frame on its own, into one TIFF. Returns the noise level, and notes."""
    levels, notes = list[float](), Counter[str]()

    def images() -> Iterator[Image]:
        for frame, stage in in_stages(frames, progress):
            found = survey_file(frame, settings.mends, span(stage, 0, 0.1), alone=False)
            result = (
                denoised := denoise_frame(found, settings, dictionary, None, span(stage, 0.1, 1))
            ).result
            levels.append(result.sigma)
            told = [at for at in result.notes if "noise level" not in at]
            notes.update({re.sub(r"[\d,]+ (stray pixel)s?", r"\1s", at) for at in told})
            yield denoised.image

    provenance = denoising_provenance([], settings, dictionary, None)
    sources = [file_source(each) for each in dict.fromkeys(each.path for each in frames)]
    places = {axis: sorted({getattr(at.place, axis) + 1 for at in frames}) for axis in AXES}
    write_stack(
        path, Stack(frames), images(), provenance | {"sources": sources, "taken": places}, compress
    )
    note = f"Denoised {len(frames)} frames, with {range_of(levels)}."
    some = [f"In {count} of them: {at}" for at, count in notes.items()]
    return float(np.sqrt(np.mean(np.square(levels)))), [note, *some]


def denoise_frame(
    found: Surveyed,
    settings: DenoiseSettings,
    dictionary: Dictionary | None,
    region: Box | None,
    progress: Progress,
) -> Denoised:
    frame, source = found.frame, found.source
    provenance = denoising_provenance([frame], settings, dictionary, region)
    window = window_of(region or (0, 0, source.pixels.shape[1], source.pixels.shape[0]))
    results = [
        denoise_surveyed(each, settings, dictionary, region, stage)
        for each, stage in in_stages(found.surveys, progress)
    ]
    image, result = source.from_parts([each.image for each in results]), as_one(results)
    image = replace(image, provenance=provenance | {"sigma": float(result.sigma)})
    return Denoised(frame, region, source, window, image, result)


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
