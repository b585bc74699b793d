"""Show each micrograph's pixel size and the part without its data bar."""

import argparse

from sparsegui import engine
from sparsegui.cli.common import Output
from sparsegui.cli.metal import common
from sparsegui.files.images.reader import frame_record
from sparsegui.progress import Progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_images(parser)


def run(options: argparse.Namespace, progress: Progress) -> Output:
    fields, problems = common.fields_from(options, progress)
    records, lines = [], []
    for field, found in engine.each_of(fields, lambda each, _: each.load(), progress, problems):
        size = found.pixel_size and found.pixel_size[0]
        records.append(frame_record(field.frame) | {"pixel_size_um": size, "crop": found.crop})
        scale = f"{size:.4g} µm a pixel" if size else "pixel size unknown"
        lines.append(f"{field.name}\t{scale}\t{found.crop[2]}×{found.crop[3]} used")
    engine.require_some(records, problems)
    return Output("\n".join(lines), records, failures=problems)
