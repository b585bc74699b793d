"""The `denoise` command."""

from dataclasses import asdict
from math import isfinite

from sparsegui import engine
from sparsegui.analysis.denoising.settings import DenoiseSettings
from sparsegui.cli.commands import Call, Output, argument, command, flags, output, picks, together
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
    argument("image", "IMAGE"),
    picks,
    output(f"the result: {', '.join(WRITERS)}"),
    CHOICES,
    argument("--reference", None, "a clean image, to report PSNR and SSIM"),
)
def denoise(call: Call) -> Output:
    """Remove the noise from an image."""
    settings = chosen_settings(call)
    writer_for(call.output)
    frame = engine.only_frame(call.image, call.picks)
    call.check(call.output)
    dictionary = call.dictionary and engine.open_dictionary(call.dictionary)
    reference = call.reference and engine.read_reference(call.reference, frame.read().pixels)
    denoised = engine.denoise_file(frame, settings, dictionary, None, call.progress)
    left_out = engine.write_image(
        call.output, denoised.image, **call.settings(ExportSettings).record()
    )
    notes = [*denoised.result.notes, *left_out]
    record = {"method": settings.method, "sigma": denoised.result.sigma}
    if reference:
        notes.append(str(fidelity := denoised.score(reference)))
        record |= {name: at if isfinite(at) else None for name, at in asdict(fidelity).items()}
    return call.saved(notes, **record, notes=notes, settings=settings.record(), version=__version__)
