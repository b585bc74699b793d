"""Remove the noise from an image."""

import argparse
from dataclasses import asdict
from math import isfinite
from pathlib import Path

from sparsegui.cli.common import (
    Report,
    add_output,
    add_settings,
    check_exports,
    dictionary_from,
    settings_from,
)
from sparsegui.denoising.settings import DenoiseSettings
from sparsegui.progress import Progress
from sparsegui.version import __version__


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("image", type=Path, metavar="IMAGE")
    add_output(parser, "the result: .png, .tif, .jpg, .webp, .bmp or .pgm")
    add_choices(parser)
    parser.add_argument("--reference", type=Path, help="a clean image, to report PSNR and SSIM")


def add_choices(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, DenoiseSettings)
    parser.add_argument(
        "--dictionary", type=Path, help="for the global method, or for ksvd to start from"
    )


def chosen_settings(options: argparse.Namespace) -> DenoiseSettings:
    if options.dictionary and options.method == "best":  # which has no use for one
        options.method = "global"
    return settings_from(options, DenoiseSettings)


def run(options: argparse.Namespace, progress: Progress) -> Report:
    settings = chosen_settings(options)
    # Imported here so that `--help` does not wait for numba.
    from sparsegui.files.images.writer import format_for, write_image
    from sparsegui.workflows.denoising import denoise_file, only_frame, read_reference

    format_for(options.output)
    frame = only_frame(options.image)
    check_exports(options, [options.output], [options.image, options.reference or options.image])
    dictionary = dictionary_from(options)
    reference = (
        read_reference(options.reference, frame.read().pixels) if options.reference else None
    )
    denoised = denoise_file(frame, settings, dictionary, None, progress)
    fidelity = denoised.score(reference) if reference else None
    notes = [*denoised.result.notes, *write_image(options.output, denoised.image)]
    notes += [str(fidelity)] if fidelity else []
    scores = asdict(fidelity) if fidelity else {}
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
