"""The `denoise` command."""

from dataclasses import asdict
from math import isfinite

from sparsegui import engine
from sparsegui.analysis.denoising.settings import DenoiseSettings
from sparsegui.cli.commands import Call, Output, argument, command, flags, output, picks, together
from sparsegui.errors import InputError
from sparsegui.files.images.formats import WRITERS, writer_for
from sparsegui.version import __version__
from sparsegui.workflows.settings import ExportSettings

CHOICES = together(
    flags(DenoiseSettings),
    flags(ExportSettings),
    argument("--dictionary", None, "for the global method, or for ksvd to start from"),
)


def chosen_settings(call: Call) -> DenoiseSettings:
    needs_another = call.dictionary and call.method == "best"  # which has no use for one
    return call.settings(DenoiseSettings, method="global" if needs_another else call.method)


@command(
    "denoise",
    argument("image", "IMAGE", "a file, or the folder of a DICOM series"),
    picks,
    output(f"the result: {', '.join(WRITERS)}"),
    CHOICES,
    argument("--reference", None, "a clean image, to report PSNR and SSIM"),
)
def denoise(call: Call) -> Output:
    """Remove the noise from an image or a stack."""
    settings, export = chosen_settings(call), call.settings(ExportSettings)
    writer_for(call.output)
    frames = engine.frames_to_denoise(call.image, call.picks)
    call.check(call.output, sources=frames)
    dictionary = call.dictionary and engine.open_dictionary(call.dictionary)
    about = {"settings": settings.record(), "version": __version__}
    if len(frames) > 1:
        if call.reference:
            raise InputError("--reference is for one frame; choose it with --time and --plane.")
        sigma, notes = engine.denoise_stack(
            frames, settings, dictionary, call.output, export.compress, call.progress
        )
        return call.saved(
            notes, method=settings.method, sigma=sigma, frames=len(frames), notes=notes, **about
        )
    (frame,) = frames
    reference = call.reference and engine.read_reference(call.reference, frame.read().pixels)
    denoised = engine.denoise_file(frame, settings, dictionary, None, call.progress)
    left_out = engine.write_image(call.output, denoised.image, **export.record())
    notes = [*denoised.result.notes, *left_out]
    record = {"method": settings.method, "sigma": denoised.result.sigma}
    if reference:
        notes.append(str(fidelity := denoised.score(reference)))
        record |= {name: at if isfinite(at) else None for name, at in asdict(fidelity).items()}
    return call.saved(notes, **record, notes=notes, **about)
