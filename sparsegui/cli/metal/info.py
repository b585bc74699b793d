"""Show each micrograph's pixel size and the part without its data bar."""

import argparse

from sparsegui.cli.common import Report
from sparsegui.cli.metal import common
from sparsegui.progress import Progress
from sparsegui.workflows.batches import each_of, require_some


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_images(parser)


def run(options: argparse.Namespace, progress: Progress) -> Report:
    from sparsegui.workflows.inputs import source_of

    fields, problems = common.fields_from(options, progress)
    records, lines = [], []
    for field, found in each_of(fields, lambda each, _: each.load(), progress, problems):
        size = found.pixel_size and found.pixel_size[0]
        records.append(source_of(field.frame) | {"pixel_size_um": size, "crop": found.crop})
        scale = f"{size:.4g} µm a pixel" if size else "pixel size unknown"
        lines.append(f"{field.name}\t{scale}\t{found.crop[2]}×{found.crop[3]} used")
    require_some(records, problems)
    return Report("\n".join(lines), records, failures=problems)
