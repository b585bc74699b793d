"""Remove the noise from an image."""

import argparse
from dataclasses import asdict
from math import isfinite
from pathlib import Path

from sparsegui.cli.common import Report, add_output, add_settings, check_output, settings_from
from sparsegui.denoising.settings import DenoiseSettings
from sparsegui.progress import Progress
from sparsegui.version import __version__


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("image", type=Path, metavar="IMAGE")
    add_output(parser, "the result: .png, .tif, .jpg, .webp, .bmp or .pgm")
    add_settings(parser, DenoiseSettings)
    parser.add_argument(
        "--dictionary", type=Path, help="for the global method, or for ksvd to start from"
    )
    parser.add_argument("--reference", type=Path, help="a clean image, to report PSNR and SSIM")


def run(options: argparse.Namespace, progress: Progress) -> Report:
    settings = settings_from(options, DenoiseSettings)
    # Imported here so that `--help` does not wait for numba.
    from sparsegui.files.images.writer import format_for
    from sparsegui.workflows.denoising import denoise_file, only_frame
    from sparsegui.workflows.dictionaries import open_dictionary
    from sparsegui.workflows.inputs import protect_sources

    format_for(options.output)
    frame = only_frame(options.image)
    reference = only_frame(options.reference) if options.reference else None
    protect_sources(options.output, [frame, reference or frame])
    check_output(options)
    dictionary = open_dictionary(options.dictionary) if options.dictionary else None
    denoised = denoise_file(frame, settings, dictionary, reference, None, progress)
    notes = [*denoised.notes, *denoised.save(options.output)]
    scores = asdict(denoised.fidelity) if denoised.fidelity else {}
    record = {
        "output": str(options.output),
        "method": settings.method,
        "sigma": denoised.result.sigma,
        **{name: value if isfinite(value) else None for name, value in scores.items()},
        "notes": notes,
        "settings": settings.record(),
        "version": __version__,
    }
    return Report(str(options.output), record, notes)
