"""Remove the noise from an image."""

import argparse
from dataclasses import asdict
from math import isfinite
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.denoising.settings import DenoiseSettings
from sparsegui.cli.common import (
    Output,
    add_output,
    add_settings,
    check_exports,
    dictionary_from,
    settings_from,
)
from sparsegui.files.images.formats import WRITERS, writer_for
from sparsegui.progress import Progress
from sparsegui.version import __version__
from sparsegui.workflows.settings import ExportSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("image", type=Path, metavar="IMAGE")
    add_output(parser, f"the result: {', '.join(WRITERS)}")
    add_choices(parser)
    parser.add_argument("--reference", type=Path, help="a clean image, to report PSNR and SSIM")


def add_choices(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, DenoiseSettings)
    add_settings(parser, ExportSettings)
    parser.add_argument(
        "--dictionary", type=Path, help="for the global method, or for ksvd to start from"
    )


def chosen_settings(options: argparse.Namespace) -> DenoiseSettings:
    if options.dictionary and options.method == "best":  # which has no use for one
        options.method = "global"
    return settings_from(options, DenoiseSettings)


def run(options: argparse.Namespace, progress: Progress) -> Output:
    settings = chosen_settings(options)
    writer_for(options.output)
    frame = engine.only_frame(options.image)
    check_exports(options, [options.output])
    dictionary = dictionary_from(options)
    reference = (
        engine.read_reference(options.reference, frame.read().pixels) if options.reference else None
    )
    denoised = engine.denoise_file(frame, settings, dictionary, None, progress)
    fidelity = denoised.score(reference) if reference else None
    notes = [
        *denoised.result.notes,
        *engine.write_image(options.output, denoised.image, options.keep_private),
    ]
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
    return Output(str(options.output), record, notes)
